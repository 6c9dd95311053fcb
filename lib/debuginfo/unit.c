#include "debuginfo/unit.h"

#include "debuginfo/names.h"
#include "debuginfo/scope.h"
#include "debuginfo/source_path.h"

#include <dwarf.h>

const char *unit_context_keep(struct unit_context *context, char *text) {
  const char *kept = text ? g_string_chunk_insert_const(context->strings, text) : NULL;
  g_free(text);
  return kept;
}

void unit_forget(struct unit *unit) {
  line_header_finish(&unit->header);
  g_clear_pointer(&unit->paths, g_free);
  line_table_finish(&unit->lines);
  bodies_finish(&unit->bodies);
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

const struct line_table *unit_lines(struct unit *unit) {
  if (!unit->lines.rows) line_table_init(&unit->lines, header_of(unit), &unit->context->code);
  return &unit->lines;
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
  return find_split_unit(unit, &split) ? NULL : split_file_name(unit);
}

const struct bodies *unit_bodies(struct unit *unit) {
  if (unit->bodies.all) return &unit->bodies;
  Dwarf_Die split;
  bodies_init(&unit->bodies, find_split_unit(unit, &split) ? &split : &unit->die,
              &unit->context->code);
  return &unit->bodies;
}

const char *unit_body_name(struct unit *unit, struct body *body) {
  if (!body->name) body->name = unit_context_keep(unit->context, name_from_die(&body->die));
  return body->name;
}
