/* For programs whose real speedup would depend on where the scheduler puts them. */
#pragma once

#include "truth.h"

#include <sched.h>

static cpu_set_t cores_at_start;

__attribute__((constructor)) static void note_cores(void) {
  MUST(!sched_getaffinity(0, sizeof cores_at_start, &cores_at_start));
}

/* Keeps a thread or process, or with 0 the caller, to the program's core of that rank, if any. */
static inline void keep_to_core(pid_t task, int rank) {
  cpu_set_t chosen = {0};
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &cores_at_start) && !rank--) CPU_SET(core, &chosen);
  if (CPU_COUNT(&chosen)) MUST(!sched_setaffinity(task, sizeof chosen, &chosen));
}
