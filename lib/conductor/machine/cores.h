/* What the kernel says of the machine's cores, in ticks since boot. */
#pragma once

#include "stage/ledger.h"

struct core_times {
  int64_t stolen_ticks;            /* by a hypervisor, over all cores */
  int64_t idle_ticks[STAGE_CORES]; /* 0 for a core that it does not list */
};

/* Leaves `times` all 0 where the kernel does not say. */
void core_times_read(struct core_times *times);
