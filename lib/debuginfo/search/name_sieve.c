#include "debuginfo/search/name_sieve.h"

#include <dwarf.h>

enum { HINT_BITS = 16, OFFSET_BYTES = 4, STRING_OFFSETS_HEADER_BYTES = 8 };

struct name_sieve {
  const char *word;
  Dwarf *dwarf;
  struct bytes entries, abbreviations, string_offsets;
  GHashTable *offsets;        /* in .debug_str, of the strings that are sought */
  bool hints[1 << HINT_BITS]; /* by their low bits */
};

static void add_offset(struct name_sieve *sieve, ptrdiff_t offset) {
  g_hash_table_add(sieve->offsets, GSIZE_TO_POINTER(offset));
  sieve->hints[(uint16_t)offset] = true;
}

/* Linkers keep a string as the end of a longer one, so it may begin anywhere. */
static void find_strings(struct name_sieve *sieve, struct bytes strings) {
  size_t length = strlen(sieve->word);
  const uint8_t *end = strings.data + strings.size;
  for (const uint8_t *at = strings.data;
       at && (at = memmem(at, (size_t)(end - at), sieve->word, length)) && at + length < end;
       at++) {
    if (!strchr("<.", at[length])) continue;
    add_offset(sieve, at - strings.data);
    if (at > strings.data && at[-1] == '~') add_offset(sieve, at - 1 - strings.data);
  }
}

struct name_sieve *name_sieve_new(struct debuginfo *info, const char *word) {
  struct name_sieve *sieve = g_new0(struct name_sieve, 1);
  sieve->word = word;
  sieve->offsets = g_hash_table_new(NULL, NULL);
  if (!*word || !binary_units(info)->len) return sieve;
  const struct elf_file *file =
      elf_file_debug_section(info->binary, "line") ? info->binary : info->separate;
  sieve->dwarf = info->dwarf;
  sieve->entries = elf_file_debug_bytes(file, "info");
  sieve->abbreviations = elf_file_debug_bytes(file, "abbrev");
  sieve->string_offsets = elf_file_debug_bytes(file, "str_offsets");
  find_strings(sieve, info->context.sections.str);
  return sieve;
}

void name_sieve_free(struct name_sieve *sieve) {
  g_hash_table_unref(sieve->offsets);
  g_free(sieve);
}

static bool leads_elsewhere(uint64_t attribute, uint64_t form) {
  if (attribute == DW_AT_dwo_name || attribute == DW_AT_GNU_dwo_name) return true;
  bool refers_out = form == DW_FORM_ref_addr || form == DW_FORM_GNU_ref_alt ||
                    form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8;
  return form == DW_FORM_GNU_strp_alt || form == DW_FORM_strp_sup || form == DW_FORM_indirect ||
         (refers_out && (attribute == DW_AT_abstract_origin || attribute == DW_AT_specification));
}

/* With LTO, dwz or split DWARF, a unit's names are in another unit or file. */
static bool has_names_elsewhere(struct bytes abbreviations, uint64_t offset) {
  struct cursor cursor = cursor_over(abbreviations);
  cursor_take(&cursor, offset);
  while (cursor_unsigned(&cursor)) {
    cursor_unsigned(&cursor); /* tag */
    cursor_byte(&cursor);     /* has children */
    for (uint64_t attribute = 1; attribute && !cursor.failed;) {
      attribute = cursor_unsigned(&cursor);
      uint64_t form = cursor_unsigned(&cursor);
      if (form == DW_FORM_implicit_const) cursor_unsigned(&cursor);
      if (leads_elsewhere(attribute, form)) return true;
    }
  }
  return cursor.failed;
}

static bool holds_offset(const struct name_sieve *sieve, struct cursor bytes) {
  if (!g_hash_table_size(sieve->offsets)) return false;
  for (size_t i = 0; i + OFFSET_BYTES <= bytes.left; i++) {
    uint32_t offset = 0;
    memcpy(&offset, bytes.at + i, sizeof offset);
    if (sieve->hints[(uint16_t)offset] &&
        g_hash_table_contains(sieve->offsets, GSIZE_TO_POINTER(offset)))
      return true;
  }
  return false;
}

static struct cursor string_offsets_of(const struct name_sieve *sieve, struct unit *unit) {
  Dwarf_Attribute attribute;
  Dwarf_Word base = 0;
  if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_str_offsets_base, &attribute), &base) != 0)
    return (struct cursor){0};
  struct cursor section = cursor_over(sieve->string_offsets);
  cursor_take(&section, base - STRING_OFFSETS_HEADER_BYTES);
  return cursor_take(&section, cursor_fixed(&section, OFFSET_BYTES));
}

bool name_sieve_passes(const struct name_sieve *sieve, struct unit *unit) {
  Dwarf_Off start = dwarf_dieoffset(&unit->die) - dwarf_cuoffset(&unit->die), end = 0, table = 0;
  uint8_t offset_bytes = 0;
  if (!sieve->dwarf ||
      dwarf_nextcu(sieve->dwarf, start, &end, NULL, &table, NULL, &offset_bytes) != 0 ||
      offset_bytes != OFFSET_BYTES || has_names_elsewhere(sieve->abbreviations, table))
    return true;
  struct cursor section = cursor_over(sieve->entries);
  cursor_take(&section, start);
  struct cursor entries = cursor_take(&section, end - start);
  struct cursor offsets = string_offsets_of(sieve, unit);
  return entries.failed || offsets.failed || holds_offset(sieve, offsets) ||
         holds_offset(sieve, entries) ||
         (entries.at && memmem(entries.at, entries.left, sieve->word, strlen(sieve->word)));
}
