/* The inside of `struct debuginfo`: a binary's files, each opened when first needed. */
#pragma once

#include "debuginfo/debuginfo.h"
#include "debuginfo/symbols.h"
#include "debuginfo/unit.h"

struct debuginfo {
  bool debuginfod, symbols_only;
  struct elf_file *binary;
  struct elf_file *separate; /* its debug file, or NULL */
  struct elf_file *shared;   /* the file that dwz made, or NULL */
  bool sought_separate, unreadable;
  const char *missing_file, *build_id;
  Dwarf *dwarf, *shared_dwarf;
  struct unit_context context;
  GArray *units; /* of struct unit: those with code; NULL until read */
  struct range_map units_by_address;
  struct symbols symbols;
};

/* Of struct unit; empty if there is no DWARF. */
GArray *binary_units(struct debuginfo *info);

/* NULL if no unit holds `address`. */
struct unit *binary_unit_at(struct debuginfo *info, uint64_t address);

const struct symbols *binary_symbols(struct debuginfo *info);
