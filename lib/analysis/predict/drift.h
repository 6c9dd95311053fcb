/* What each window would have cost with no experiment, from the baselines nearest to it in time. */
#pragma once

#include "analysis/predict/windows.h"

/* The arrays have an entry for each window. A baseline is expected from its neighbours alone. */
struct drift {
  double *size;        /* its visits, each counted by how much work it was */
  double *expected_ns; /* its cost, going by its neighbours */
  double *steady_ns;   /* the same, with disturbed neighbours counting for less */
  uint32_t reach;      /* how many baselines on each side those are */
  /* The variance of the difference, for each unit of size: plain, and without outliers. */
  double noise, steady_noise;
  double freedom; /* that the noise rests on */
};

/* Needs a baseline. With `by_work`, the CPU time of threads that are tied to the point cancels what
 * it can of the machine's drift, of unequal visits, and of work that piles up in queues. For
 * `work` itself, one kind of thread that keeps step with the rest can be the steadier measure. */
void drift_init(struct drift *drift, const struct windows *windows, bool by_work);
void drift_finish(struct drift *drift);
