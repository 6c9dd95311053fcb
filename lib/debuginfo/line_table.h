/* The rows of one unit's line program. libdw can decode these too, but it takes several times the
 * memory, and sorts the rows of discarded functions in among the real ones. */
#pragma once

#include "debuginfo/line_header.h"

/* A row covers the addresses up to the next row's, which may be none. */
struct line_row {
  uint64_t address;
  uint32_t line;
  uint32_t file : 30;
  uint32_t is_statement : 1;
  uint32_t is_end : 1; /* only marks where the row before it ends; the last row always does */
};

struct line_table {
  GArray *rows;               /* of struct line_row, in sequences of rising addresses */
  GArray *sequence_starts;    /* of uint32_t: indexes of rows, and at last their count */
  struct range_map sequences; /* to indexes of `sequence_starts` */
};

/* Keeps only sequences that start in `code`: linkers leave those of discarded functions behind. */
void line_table_init(struct line_table *table, const struct line_header *header,
                     const struct range_map *code);
void line_table_finish(struct line_table *table);

/* NULL if no row covers `address`. */
const struct line_row *line_table_find(const struct line_table *table, uint64_t address);
