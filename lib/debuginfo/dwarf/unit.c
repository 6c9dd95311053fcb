#include "debuginfo/dwarf/unit.h"

#include "debuginfo/dwarf/die_names.h"
#include "debuginfo/scope/scope.h"
#include "debuginfo/scope/source_path.h"

#include <dwarf.h>

const char *unit_context_keep(struct unit_context *context, char *text) {
  const char *kept = text ? g_string_chunk_insert_const(context->strings, text) : NULL;
  g_free(text);
  return kept;
}

void unit_forget(struct unit *unit) {
  line_header_finish(&unit->header);
  g_clear_pointer(&unit->paths, g_free);
  g_clear_pointer(&unit->rows, g_array_unref);
  line_index_finish(&unit->line_index);
  bodies_finish(&unit->functions);
  unit->has_all_functions = false;
  bodies_finish(&unit->bodies);
  unit->kept_bytes = 0;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static const struct line_header *header_of(struct unit *unit) {
  if (unit->header.files) return &unit->header;
  Dwarf_Attribute attribute;
  Dwarf_Word offset = 0;
  if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) != 0)
    offset = UINT64_MAX;
  line_header_init(&unit->header, &unit->context->sections, offset,
                   text_of(&unit->die, DW_AT_comp_dir));
  unit->paths = g_new0(const char *, unit->header.files->len);
  return &unit->header;
}

uint32_t unit_file_count(struct unit *unit) { return header_of(unit)->files->len; }

static const char *keep_mapped(struct unit_context *context, const char *path) {
  if (!path) return NULL;
  return unit_context_keep(context,
                           source_path_map((const char *const *)context->source_maps, path));
}

void unit_init(struct unit *unit, struct unit_context *context, const Dwarf_Die *die) {
  *unit = (struct unit){context, *die};
  const char *name = text_of(&unit->die, DW_AT_name);
  if (!name || *name == '<' || strstr(name, "/@/") || dwarf_srclang(&unit->die) == DW_LANG_Go)
    return;
  g_autofree char *path = source_path_join(text_of(&unit->die, DW_AT_comp_dir), name);
  unit->own_path = keep_mapped(context, path);
  unit->is_remapped = *path != '/';
}

const char *unit_path(struct unit *unit, uint32_t file) {
  if (file >= unit_file_count(unit)) return NULL;
  if (!unit->paths[file]) {
    g_autofree char *path = line_header_path(&unit->header, file);
    unit->paths[file] = keep_mapped(unit->context, path);
  }
  return unit->paths[file];
}

static const char *first_path_in_scope(struct unit *unit) {
  for (uint32_t file = 0; file < unit_file_count(unit); file++)
    if (scope_has_source(NULL, unit_path(unit, file))) return unit_path(unit, file);
  return NULL;
}

const char *unit_main_path(struct unit *unit) {
  const char *name = text_of(&unit->die, DW_AT_name);
  /* Split and link-time units name no file, and rustc's name "main.rs/@/crate.1a2b-cgu.0". */
  if (!name || *name == '<') return first_path_in_scope(unit);
  const char *crate = strstr(name, "/@/");
  g_autofree char *file = g_strndup(name, crate ? (size_t)(crate - name) : strlen(name));
  g_autofree char *path = source_path_join(text_of(&unit->die, DW_AT_comp_dir), file);
  return keep_mapped(unit->context, path);
}

bool unit_is_unoptimised(struct unit *unit) {
  const char *producer = text_of(&unit->die, DW_AT_producer);
  if (!producer || !strstr(producer, " -g")) return false;
  const char *level = g_strrstr(producer, " -O");
  return !level || g_str_has_prefix(level, " -O0");
}

const GArray *unit_rows(struct unit *unit) {
  if (!unit->rows) unit->rows = line_table_read(header_of(unit), &unit->context->code);
  return unit->rows;
}

uint64_t unit_row_at(struct unit *unit, uint64_t address, struct line_row *row) {
  if (!unit->line_index.marks)
    line_index_init(&unit->line_index, header_of(unit), &unit->context->code);
  return line_index_find(&unit->line_index, &unit->header, address, row);
}

static const char *split_file_name(struct unit *unit) {
  const char *name = text_of(&unit->die, DW_AT_dwo_name);
  return name ? name : text_of(&unit->die, DW_AT_GNU_dwo_name);
}

static bool find_split_unit(struct unit *unit, Dwarf_Die *split) {
  return split_file_name(unit) &&
         dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 && split->cu;
}

const char *unit_missing_split_file(struct unit *unit) {
  Dwarf_Die split;
  const char *missing = find_split_unit(unit, &split) ? NULL : split_file_name(unit);
  if (!unit->context->missing_split_file)
    unit->context->missing_split_file = unit_context_keep(unit->context, g_strdup(missing));
  return missing;
}

static Dwarf_Die root_of(struct unit *unit) {
  Dwarf_Die split;
  return !unit_missing_split_file(unit) && find_split_unit(unit, &split) ? split : unit->die;
}

bool unit_is_clangs(struct unit *unit) {
  Dwarf_Die root = root_of(unit);
  return strstr(text_of(&root, DW_AT_producer) ?: "", "clang");
}

static void read_bodies(struct unit *unit, Dwarf_Die *function) {
  const void *wanted = function ? function->addr : NULL;
  if (unit->bodies.all && (!unit->only_function || unit->only_function == wanted)) return;
  Dwarf_Die root = function ? *function : root_of(unit);
  bodies_finish(&unit->bodies);
  bodies_init(&unit->bodies, &root, &unit->context->code);
  unit->only_function = wanted;
}

const struct bodies *unit_bodies(struct unit *unit) {
  read_bodies(unit, NULL);
  return &unit->bodies;
}

static struct body *function_at(struct unit *unit, uint64_t address) {
  for (;;) {
    struct body *function = unit->functions.all ? bodies_find(&unit->functions, address) : NULL;
    if (function || unit->has_all_functions) return function;
    Dwarf_Die root = root_of(unit);
    unit->has_all_functions = unit->functions.all;
    bodies_finish(&unit->functions);
    bodies_init_outermost(&unit->functions, &root, &unit->context->code, unit->has_all_functions);
  }
}

struct body *unit_body_at(struct unit *unit, uint64_t address) {
  struct body *function = function_at(unit, address);
  if (!function) return NULL;
  /* A twin is named after another of its functions. */
  read_bodies(unit, unit->is_twin ? NULL : &function->die);
  return bodies_find(&unit->bodies, address);
}

static size_t bodies_bytes(const struct bodies *bodies) {
  return (bodies->all ? bodies->all->len * sizeof(struct body) : 0) +
         bodies->by_address.capacity * sizeof(struct range);
}

size_t unit_bytes(const struct unit *unit) {
  return sizeof *unit + bodies_bytes(&unit->functions) + bodies_bytes(&unit->bodies) +
         2 * sizeof(struct range) * unit->line_index.by_address.capacity +
         (unit->rows ? unit->rows->len * sizeof(struct line_row) : 0);
}

/* All inlined copies of a function refer to one entry, so its name is made once. */
static const char *name_of(struct unit_context *context, Dwarf_Die *die) {
  Dwarf_Attribute link;
  Dwarf_Die origin = *die;
  if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &link), &origin);
  const char *name = g_hash_table_lookup(context->names, origin.addr);
  if (name) return name;
  name = unit_context_keep(context, name_from_die(die));
  g_hash_table_insert(context->names, origin.addr, (void *)name);
  return name;
}

const char *unit_body_name(struct unit *unit, struct body *body) {
  if (!body->name) body->name = name_of(unit->context, &body->die);
  return body->name;
}

/* The first row that is the body's own, and not that of something inlined into it. */
static bool find_own_row(struct unit *unit, const struct body *body, struct line_row *row) {
  enum { MOST_ROWS = 64 };
  uint64_t address = body->entry;
  for (int i = 0; i < MOST_ROWS; i++) {
    uint64_t end = unit_row_at(unit, address, row);
    if (!end) return false;
    if (row->line && bodies_find(&unit->bodies, address) == body) return true;
    address = end;
  }
  return false;
}

uint32_t unit_body_start(struct unit *unit, struct body *body, const char **file) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  int line = 0;
  dwarf_decl_line(&body->die, &line);
  /* Another unit, as with LTO, numbers its files in its own way. */
  bool is_ours = dwarf_attr_integrate(&body->die, DW_AT_decl_file, &attribute) &&
                 attribute.cu == body->die.cu && dwarf_formudata(&attribute, &number) == 0;
  struct line_row row = {.line = (uint32_t)line, .file = (uint32_t)number};
  *file = (is_ours && line) || find_own_row(unit, body, &row) ? unit_path(unit, row.file) : NULL;
  return *file ? (uint32_t)line ?: row.line : 0;
}
