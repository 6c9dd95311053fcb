#include "debuginfo/dwarf/line_header.h"

#include "debuginfo/scope/source_path.h"

#include <dwarf.h>

struct header_reader {
  struct cursor cursor;
  const struct line_sections *sections;
  size_t offset_bytes;
};

struct field {
  const char *text;
  uint64_t number;
};

static struct field string_in(struct header_reader *reader, struct bytes section) {
  struct cursor strings = cursor_over(section);
  cursor_take(&strings, cursor_fixed(&reader->cursor, reader->offset_bytes));
  const char *text = cursor_string(&strings);
  return (struct field){.text = strings.failed ? NULL : text};
}

static struct field read_field(struct header_reader *reader, uint64_t form) {
  struct cursor *cursor = &reader->cursor;
  switch (form) {
  case DW_FORM_string:
    return (struct field){.text = cursor_string(cursor)};
  case DW_FORM_line_strp:
    return string_in(reader, reader->sections->line_str);
  case DW_FORM_strp:
    return string_in(reader, reader->sections->str);
  case DW_FORM_udata:
    return (struct field){.number = cursor_unsigned(cursor)};
  case DW_FORM_data1:
    return (struct field){.number = cursor_fixed(cursor, 1)};
  case DW_FORM_data2:
    return (struct field){.number = cursor_fixed(cursor, 2)};
  case DW_FORM_data4:
    return (struct field){.number = cursor_fixed(cursor, 4)};
  case DW_FORM_data8:
    return (struct field){.number = cursor_fixed(cursor, 8)};
  case DW_FORM_data16:
    return (struct field){.number = cursor_fixed(cursor, 16)};
  case DW_FORM_block:
    cursor_take(cursor, cursor_unsigned(cursor));
    return (struct field){0};
  default:
    cursor->failed = true;
    return (struct field){0};
  }
}

/* Version 5: a list of fields, then entries made of them. */
static void read_described_entries(struct header_reader *reader, GArray *entries) {
  struct cursor *cursor = &reader->cursor;
  uint8_t field_count = cursor_byte(cursor);
  struct cursor first_field = *cursor;
  for (int i = 0; i < 2 * field_count; i++) cursor_unsigned(cursor);
  for (uint64_t left = cursor_unsigned(cursor); left && field_count && !cursor->failed; left--) {
    struct cursor fields = first_field;
    struct line_file entry = {0};
    for (int i = 0; i < field_count; i++) {
      uint64_t content = cursor_unsigned(&fields);
      struct field field = read_field(reader, cursor_unsigned(&fields));
      if (content == DW_LNCT_path) entry.name = field.text;
      if (content == DW_LNCT_directory_index) entry.folder = field.number;
    }
    g_array_append_val(entries, entry);
  }
}

/* Before version 5: folder 0 is implied, there is no file 0, and an empty name ends each list. */
static void read_plain_entries(struct cursor *cursor, struct line_header *header,
                               const char *build_folder) {
  struct line_file folder = {.name = build_folder}, file = {0};
  g_array_append_val(header->folders, folder);
  while (*(folder.name = cursor_string(cursor))) g_array_append_val(header->folders, folder);
  g_array_append_val(header->files, file);
  while (*(file.name = cursor_string(cursor))) {
    file.folder = cursor_unsigned(cursor);
    cursor_unsigned(cursor); /* time */
    cursor_unsigned(cursor); /* size */
    g_array_append_val(header->files, file);
  }
}

static bool read_encoding(struct cursor *cursor, struct line_header *header, uint64_t version) {
  header->instruction_bytes = cursor_byte(cursor);
  if (version >= 4) cursor_byte(cursor); /* operations per instruction: only for VLIW */
  header->starts_as_statement = cursor_byte(cursor);
  int line_base = cursor_byte(cursor);
  header->line_base = line_base > INT8_MAX ? line_base - 256 : line_base;
  header->line_range = cursor_byte(cursor);
  header->opcode_base = cursor_byte(cursor);
  if (!header->line_range || !header->opcode_base) return false;
  header->operand_counts = cursor_take(cursor, header->opcode_base - 1U).at;
  return !cursor->failed;
}

void line_header_init(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset, const char *build_folder) {
  *header = (struct line_header){.folders = g_array_new(FALSE, FALSE, sizeof(struct line_file)),
                                 .files = g_array_new(FALSE, FALSE, sizeof(struct line_file))};
  struct cursor section = cursor_over(sections->line);
  cursor_take(&section, offset);
  uint64_t length = cursor_fixed(&section, 4);
  struct header_reader reader = {.sections = sections,
                                 .offset_bytes = length == UINT32_MAX ? 8 : 4};
  struct cursor unit =
      cursor_take(&section, length == UINT32_MAX ? cursor_fixed(&section, 8) : length);
  uint64_t version = cursor_fixed(&unit, 2);
  if (version < 2 || version > 5) return;
  if (version == 5) cursor_take(&unit, 2); /* sizes of an address and a segment selector */
  reader.cursor = cursor_take(&unit, cursor_fixed(&unit, reader.offset_bytes));
  if (!read_encoding(&reader.cursor, header, version)) return;
  if (version == 5) {
    read_described_entries(&reader, header->folders);
    read_described_entries(&reader, header->files);
  } else {
    read_plain_entries(&reader.cursor, header, build_folder);
  }
  if (!reader.cursor.failed) header->program = unit;
}

void line_header_finish(struct line_header *header) {
  g_clear_pointer(&header->folders, g_array_unref);
  g_clear_pointer(&header->files, g_array_unref);
}

static struct line_file entry_at(const GArray *entries, uint64_t index) {
  return index < entries->len ? g_array_index(entries, struct line_file, index)
                              : (struct line_file){0};
}

char *line_header_path(const struct line_header *header, uint64_t file) {
  struct line_file entry = entry_at(header->files, file);
  if (!entry.name || !*entry.name) return NULL;
  const char *build_folder = entry_at(header->folders, 0).name;
  const char *folder = entry_at(header->folders, entry.folder).name;
  /* A remapped build folder may be relative, and listed again; it must not be joined to itself. */
  if (!folder || *folder == '/' || !g_strcmp0(folder, build_folder) || *entry.name == '/')
    return source_path_join(folder ?: build_folder, entry.name);
  g_autofree char *path = g_build_filename(folder, entry.name, NULL);
  return source_path_join(build_folder, path);
}
