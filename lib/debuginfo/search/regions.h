/* Before clang 17, a parallel region does not name the function that it is written in. */
#pragma once

#include "debuginfo/binary.h"

/* Gives such regions among the frames at `address` their function's name, where that is found. */
void regions_name(struct debuginfo *info, struct unit *unit, uint64_t address,
                  struct source_frame *frames, size_t count);
