#include "debuginfo/binary.h"

#include "debuginfo/dwarf/twins.h"
#include "debuginfo/files/compression.h"
#include "debuginfo/files/debug_file.h"
#include "debuginfo/files/download.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

enum { UNITS_PER_RELEASE = 64, MOST_KEPT_BYTES = 64 << 20, FEWEST_KEPT_UNITS = 4 };

struct debuginfo *debuginfo_open(const char *path, const struct debuginfo_options *options,
                                 GError **error) {
  const struct debuginfo_options none = {0};
  if (!options) options = &none;
  struct elf_file *binary = (options->symbols_only ? elf_file_open : elf_file_copy)(path, error);
  if (!binary) return NULL;
  if (options->known_as) {
    g_free(binary->path);
    binary->path = g_strdup(options->known_as);
  }
  if (options->symbols_only) elf_file_close_descriptor(binary);
  struct debuginfo *info = g_new0(struct debuginfo, 1);
  g_rec_mutex_init(&info->lock);
  info->binary = binary;
  info->context.strings = g_string_chunk_new(4096);
  info->context.names = g_hash_table_new(NULL, NULL);
  elf_file_map_code(binary, &info->context.code);
  info->symbols_only = options->symbols_only;
  info->debuginfod = options->debuginfod && !options->symbols_only;
  info->download_deadline = options->download_deadline;
  info->context.source_maps = g_strdupv((char **)options->source_maps);
  return info;
}

void debuginfo_close(struct debuginfo *info) {
  if (!info) return;
  for (guint i = 0; info->units && i < info->units->len; i++)
    unit_forget(&g_array_index(info->units, struct unit, i));
  g_clear_pointer(&info->units, g_array_unref);
  g_queue_clear(&info->kept_units);
  range_map_finish(&info->units_by_address);
  symbols_finish(&info->symbols);
  dwarf_end(info->dwarf);
  dwarf_end(info->shared_dwarf);
  elf_file_close(info->shared);
  elf_file_close(info->separate);
  elf_file_close(info->binary);
  range_map_finish(&info->context.code);
  g_string_chunk_free(info->context.strings);
  g_hash_table_unref(info->context.names);
  g_strfreev(info->context.source_maps);
  g_clear_error(&info->problem);
  g_clear_error(&info->download_problem);
  g_rec_mutex_clear(&info->lock);
  g_free(info);
}

const char *debuginfo_build_id(struct debuginfo *info) {
  BINARY_ENTER(info);
  if (!info->build_id && !info->binary->build_id)
    info->build_id = unit_context_keep(&info->context, elf_file_hash(info->binary));
  return info->binary->build_id ?: info->build_id;
}

const char *debuginfo_has_changed(struct debuginfo *info) {
  BINARY_ENTER(info);
  const struct elf_file *files[] = {info->binary, info->separate, info->shared};
  for (size_t i = 0; i < G_N_ELEMENTS(files) && !info->changed_file; i++)
    if (files[i] && mapping_has_changed(&files[i]->mapping, files[i]->path))
      info->changed_file = files[i]->path;
  return info->changed_file;
}

static void release_pages(struct debuginfo *info) {
  const struct elf_file *files[] = {info->binary, info->separate, info->shared};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i]) mapping_release_pages(&files[i]->mapping, files[i]->elf);
}

static void count_unit_read(struct debuginfo *info) {
  if (++info->units_read % UNITS_PER_RELEASE == 0) release_pages(info);
}

static struct elf_file *download(struct debuginfo *info, const char *build_id) {
  if (!info->debuginfod || info->download_problem) return NULL;
  g_autofree char *path =
      download_debug_file(build_id, info->download_deadline, &info->download_problem);
  return path ? debug_file_open(path, build_id, &info->download_problem) : NULL;
}

static struct elf_file *separate_file(struct debuginfo *info) {
  if (info->sought_separate) return info->separate;
  info->sought_separate = true;
  g_autoptr(GError) error = NULL;
  bool is_needed = !elf_file_debug_section(info->binary, "line");
  info->separate = debug_file_find(info->binary, &error);
  if (!info->separate && is_needed) info->separate = download(info, info->binary->build_id);
  if (info->separate && info->symbols_only) elf_file_close_descriptor(info->separate);
  if (info->separate || !is_needed) return info->separate;
  GElf_Word checksum = 0;
  info->missing_file = dwelf_elf_gnu_debuglink(info->binary->elf, &checksum);
  if (!info->problem) info->problem = g_steal_pointer(&error);
  return NULL;
}

const struct symbols *binary_symbols(struct debuginfo *info) {
  if (info->symbols.all) return &info->symbols;
  const struct elf_file *file = info->binary;
  if (!elf_file_section_of_type(file, SHT_SYMTAB) && separate_file(info) &&
      elf_file_section_of_type(info->separate, SHT_SYMTAB))
    file = info->separate;
  symbols_init(&info->symbols, file, &info->context.code);
  release_pages(info);
  return &info->symbols;
}

static Dwarf *begin_dwarf(struct debuginfo *info, struct elf_file *file) {
  static const char *const unused[] = {"loc",     "loclists", "macro",    "macinfo", "frame",
                                       "aranges", "pubnames", "pubtypes", "types"};
  for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) elf_file_hide_debug_section(file, unused[i]);
  if (!compression_undo_zstd(file, info->problem ? NULL : &info->problem)) return NULL;
  return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static void attach_shared_file(struct debuginfo *info, const struct elf_file *referrer) {
  const char *name = NULL;
  const void *id = NULL;
  ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);
  if (size <= 0) return;
  g_autofree char *build_id = bytes_to_hex((struct bytes){id, (size_t)size});
  info->shared = debug_file_find_shared(referrer, name, build_id) ?: download(info, build_id);
  if (info->shared) info->shared_dwarf = begin_dwarf(info, info->shared);
  if (info->shared_dwarf)
    dwarf_setalt(info->dwarf, info->shared_dwarf);
  else
    info->missing_file = name;
}

static void list_units(struct debuginfo *info) {
  Dwarf_Die die;
  for (Dwarf_CU *at = NULL; !dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &die, NULL);) {
    count_unit_read(info);
    if (!die.cu || !dwarf_hasattr(&die, DW_AT_stmt_list) ||
        !map_ranges_of_die(&info->units_by_address, &die, &info->context.code, info->units->len))
      continue;
    struct unit unit;
    unit_init(&unit, &info->context, &die);
    g_array_append_val(info->units, unit);
  }
  range_map_seal(&info->units_by_address);
  twins_mark(info->units);
}

static void read_dwarf(struct debuginfo *info, struct elf_file *file) {
  if (!file || !elf_file_debug_section(file, "line")) return;
  debuginfo_build_id(info); /* before its section headers change */
  info->dwarf = begin_dwarf(info, file);
  Dwarf_CU *first = NULL;
  info->unreadable = dwarf_get_units(info->dwarf, NULL, &first, NULL, NULL, NULL, NULL) != 0;
  if (info->unreadable) return;
  info->context.sections =
      (struct line_sections){.line = elf_file_debug_bytes(file, "line"),
                             .line_str = elf_file_debug_bytes(file, "line_str"),
                             .str = elf_file_debug_bytes(file, "str")};
  attach_shared_file(info, file);
  list_units(info);
}

GArray *binary_units(struct debuginfo *info) {
  if (info->units) return info->units;
  info->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
  if (info->symbols_only) return info->units;
  read_dwarf(info,
             elf_file_debug_section(info->binary, "line") ? info->binary : separate_file(info));
  elf_file_close_descriptor(info->binary);
  if (info->separate) elf_file_close_descriptor(info->separate);
  if (info->shared) elf_file_close_descriptor(info->shared);
  return info->units;
}

struct unit *binary_unit_at(struct debuginfo *info, uint64_t address) {
  GArray *units = binary_units(info);
  uint32_t index = range_map_find(&info->units_by_address, address);
  return index == NO_INDEX ? NULL : &g_array_index(units, struct unit, index);
}

void binary_keep_unit(struct debuginfo *info, struct unit *unit) {
  if (!unit->kept_bytes) g_queue_push_tail(&info->kept_units, unit);
  info->kept_bytes -= unit->kept_bytes;
  info->kept_bytes += unit->kept_bytes = unit_bytes(unit);
  count_unit_read(info);
  while (info->kept_bytes > MOST_KEPT_BYTES && info->kept_units.length > FEWEST_KEPT_UNITS) {
    struct unit *oldest = g_queue_pop_head(&info->kept_units);
    info->kept_bytes -= oldest->kept_bytes;
    unit_forget(oldest);
  }
}

void binary_leave_unit(struct debuginfo *info, struct unit *unit) {
  if (unit->kept_bytes) {
    g_clear_pointer(&unit->rows, g_array_unref);
    bodies_finish(&unit->bodies);
  } else {
    unit_forget(unit);
  }
  count_unit_read(info);
}

bool debuginfo_has_lines(struct debuginfo *info) {
  BINARY_ENTER(info);
  return binary_units(info)->len > 0;
}
