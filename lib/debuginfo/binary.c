#include "debuginfo/binary.h"

#include "debuginfo/debug_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

struct debuginfo *debuginfo_open(const char *path, const struct debuginfo_options *options,
                                 GError **error) {
  struct elf_file *binary = elf_file_open(path, error);
  if (!binary) return NULL;
  struct debuginfo *info = g_new0(struct debuginfo, 1);
  info->binary = binary;
  info->context.strings = g_string_chunk_new(4096);
  elf_file_map_code(binary, &info->context.code);
  if (options) {
    info->symbols_only = options->symbols_only;
    info->debuginfod = options->debuginfod && !options->symbols_only;
    info->context.source_maps = g_strdupv((char **)options->source_maps);
  }
  return info;
}

void debuginfo_close(struct debuginfo *info) {
  if (!info) return;
  for (guint i = 0; info->units && i < info->units->len; i++)
    unit_forget(&g_array_index(info->units, struct unit, i));
  g_clear_pointer(&info->units, g_array_unref);
  range_map_finish(&info->units_by_address);
  symbols_finish(&info->symbols);
  dwarf_end(info->dwarf);
  dwarf_end(info->shared_dwarf);
  elf_file_close(info->shared);
  elf_file_close(info->separate);
  elf_file_close(info->binary);
  range_map_finish(&info->context.code);
  g_string_chunk_free(info->context.strings);
  g_strfreev(info->context.source_maps);
  g_free(info);
}

const char *debuginfo_build_id(struct debuginfo *info) {
  if (info->binary->build_id) return info->binary->build_id;
  if (!info->build_id) {
    /* Not from our own mapping, in which section headers change as DWARF is read. */
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(info->binary->descriptor, FALSE, NULL);
    g_autoptr(GBytes) contents = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents);
    info->build_id = unit_context_keep(&info->context, g_strconcat("sha256:", hash, NULL));
  }
  return info->build_id;
}

static struct elf_file *separate_file(struct debuginfo *info) {
  if (info->sought_separate) return info->separate;
  info->sought_separate = true;
  info->separate = debug_file_find(info->binary);
  if (!info->separate && info->debuginfod)
    info->separate = debug_file_download(info->binary->build_id);
  GElf_Word checksum = 0;
  if (!info->separate) info->missing_file = dwelf_elf_gnu_debuglink(info->binary->elf, &checksum);
  return info->separate;
}

const struct symbols *binary_symbols(struct debuginfo *info) {
  if (info->symbols.all) return &info->symbols;
  const struct elf_file *file = info->binary;
  if (!elf_file_section_of_type(file, SHT_SYMTAB) && separate_file(info) &&
      elf_file_section_of_type(info->separate, SHT_SYMTAB))
    file = info->separate;
  symbols_init(&info->symbols, file, &info->context.code);
  return &info->symbols;
}

static Dwarf *begin_dwarf(struct elf_file *file) {
  static const char *const unused[] = {"loc",     "loclists", "macro",    "macinfo", "frame",
                                       "aranges", "pubnames", "pubtypes", "types"};
  for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) elf_file_hide_debug_section(file, unused[i]);
  return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static void attach_shared_file(struct debuginfo *info, const struct elf_file *referrer) {
  const char *name = NULL;
  const void *id = NULL;
  ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);
  if (size <= 0) return;
  g_autofree char *build_id = bytes_to_hex((struct bytes){id, (size_t)size});
  info->shared = debug_file_find_shared(referrer, name, build_id);
  if (!info->shared && info->debuginfod) info->shared = debug_file_download(build_id);
  if (info->shared) info->shared_dwarf = begin_dwarf(info->shared);
  if (info->shared_dwarf)
    dwarf_setalt(info->dwarf, info->shared_dwarf);
  else
    info->missing_file = name;
}

static void list_units(struct debuginfo *info) {
  struct unit unit = {.context = &info->context};
  for (Dwarf_CU *at = NULL; !dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &unit.die, NULL);) {
    if (!unit.die.cu || !dwarf_hasattr(&unit.die, DW_AT_stmt_list)) continue;
    if (map_ranges_of_die(&info->units_by_address, &unit.die, &info->context.code,
                          info->units->len))
      g_array_append_val(info->units, unit);
  }
  range_map_seal(&info->units_by_address);
}

static void read_dwarf(struct debuginfo *info, struct elf_file *file) {
  if (!file || !elf_file_debug_section(file, "line")) return;
  info->dwarf = begin_dwarf(file);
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
  if (!info->symbols_only)
    read_dwarf(info,
               elf_file_debug_section(info->binary, "line") ? info->binary : separate_file(info));
  return info->units;
}

struct unit *binary_unit_at(struct debuginfo *info, uint64_t address) {
  GArray *units = binary_units(info);
  uint32_t index = range_map_find(&info->units_by_address, address);
  return index == NO_INDEX ? NULL : &g_array_index(units, struct unit, index);
}

bool debuginfo_has_lines(struct debuginfo *info) { return binary_units(info)->len > 0; }

struct debuginfo_survey debuginfo_survey(struct debuginfo *info) {
  GArray *units = binary_units(info);
  struct debuginfo_survey survey = {.debug_file = info->separate ? info->separate->path : NULL,
                                    .missing_file = info->missing_file,
                                    .unreadable = info->unreadable,
                                    .unoptimised = units->len > 0,
                                    .sources = g_ptr_array_new()};
  for (guint i = 0; i < units->len; i++) {
    struct unit *unit = &g_array_index(units, struct unit, i);
    const char *path = unit_main_path(unit);
    if (path) g_ptr_array_add(survey.sources, (char *)path);
    survey.unoptimised &= unit_is_unoptimised(unit);
    if (!survey.missing_file) survey.missing_file = unit_missing_split_file(unit);
  }
  return survey;
}
