/* Notes what stands in the way of a result, as early as it can be known, and how to cure it. */
#pragma once

#include "conductor/binaries.h"

struct advice {
  struct binaries *binaries;
  bool checked_lines;
  uint32_t troubles_noted; /* a bit for each enum stage_trouble */
};

/* Cheap enough to call several times a second. `last` says that the program has ended. */
void advise(struct advice *advice, duration_ns elapsed_ns, int64_t samples, bool last);
