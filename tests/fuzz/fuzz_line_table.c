/* Decodes any bytes as a DWARF line program, and looks up every row that comes of it. */
#include "debuginfo/dwarf/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct bytes input = {data, size};
  struct line_header header;
  line_header_init(&header, &(struct line_sections){input, input, input}, 0, "/build");
  for (guint file = 0; file <= header.files->len; file++) g_free(line_header_path(&header, file));

  struct range_map code = {0};
  range_map_add(&code, 1, UINT64_MAX, 0);
  range_map_seal(&code);
  GArray *rows = line_table_read(&header, &code);
  struct line_index index;
  line_index_init(&index, &header, &code);
  for (guint i = 0; i < rows->len; i++) {
    uint64_t address = g_array_index(rows, struct line_row, i).address;
    struct line_row row;
    uint64_t end = line_index_find(&index, &header, address, &row);
    if (end && (row.is_end || row.address > address || end <= address)) abort();
  }
  line_index_finish(&index);
  g_array_unref(rows);
  range_map_finish(&code);
  line_header_finish(&header);
  return 0;
}
