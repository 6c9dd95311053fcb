/* Tells when other processes keep whole cores to themselves. The kernel then packs the program's
 * threads onto the rest, where they wait for each other, and never for the load that is to blame.
 */
#pragma once

#include "conductor/machine/cores.h"
#include "conductor/record/history.h"

#include <sched.h>

/* What the program's latest samples say that it could use. */
struct demand {
  double threads; /* as many equally busy ones would share the work as evenly */
  cpu_set_t allowed;
};

struct neighbour_watch {
  struct core_times before;
  uint64_t worked_ns[STAGE_CORES];
  instant_ns before_ns;
  bool squeezed;
};

struct demand demand_of(const struct history *history);

/* Whether the program has fewer cores than it could use, because of others. A core is theirs if it
 * has not been idle, and the program has hardly worked there, nor been seen since `fresh_ns`. */
bool neighbours_squeeze(struct neighbour_watch *watch, const struct core_times *times,
                        const struct stage_ledger *ledger, const struct demand *demand,
                        instant_ns fresh_ns, instant_ns now);
