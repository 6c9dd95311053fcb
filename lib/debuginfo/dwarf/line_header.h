/* The header of a DWARF line program, versions 2 to 5: its files, and how to decode its rows. */
#pragma once

#include "debuginfo/files/cursor.h"

struct line_sections {
  struct bytes line, line_str, str;
};

/* Strings point into the sections. */
struct line_header {
  uint8_t instruction_bytes, line_range, opcode_base;
  int line_base;
  bool starts_as_statement;
  const uint8_t *operand_counts; /* of standard opcodes, from 1 */
  GArray *folders, *files;       /* of struct line_file, as the program numbers them */
  struct cursor program;
};

struct line_file {
  const char *name; /* NULL if unknown */
  uint64_t folder;
};

/* A damaged header gives an empty program. `build_folder` is the unit's, or NULL. */
void line_header_init(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset, const char *build_folder);
void line_header_finish(struct line_header *header);

/* A new, normalised string; NULL if there is no such file. */
char *line_header_path(const struct line_header *header, uint64_t file);
