/* The rows of one unit's line program. libdw can decode these too, but it keeps every row of each
 * unit for good, and sorts the rows of discarded functions in among the real ones. */
#pragma once

#include "debuginfo/dwarf/line_header.h"

/* A row covers the addresses up to the next row's, which may be none. */
struct line_row {
  uint64_t address;
  uint32_t line;
  uint32_t file : 30;
  uint32_t is_statement : 1;
  uint32_t is_end : 1; /* only marks where the row before it ends; the last row always does */
};

/* All the rows, of struct line_row, in sequences of rising addresses. Here and in an index, only
 * sequences that start in `code` are kept: linkers leave those of discarded functions behind. */
GArray *line_table_read(const struct line_header *header, const struct range_map *code);

/* Places from which to decode again, so that a row can be found without keeping it. */
struct line_index {
  GArray *marks; /* NULL until it is made */
  struct range_map by_address;
};

void line_index_init(struct line_index *index, const struct line_header *header,
                     const struct range_map *code);
void line_index_finish(struct line_index *index);

/* Gives the row that covers `address`, and returns where that ends; 0 if there is none. */
uint64_t line_index_find(const struct line_index *index, const struct line_header *header,
                         uint64_t address, struct line_row *row);
