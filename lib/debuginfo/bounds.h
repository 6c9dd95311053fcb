/* Where a function's code starts and ends, for disassembly. */
#pragma once

#include "debuginfo/debuginfo.h"

struct code_range {
  uint64_t start, end;
};

/* Finds the symbol that holds `address`. Without one, returns false and leaves `range` alone. */
bool debuginfo_function_bounds(struct debuginfo *info, uint64_t address, struct code_range *range);
