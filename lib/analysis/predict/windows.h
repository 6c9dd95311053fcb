/* One point's raw windows in all the runs, in order, sorted into arms. An arm is all the
 * experiments that changed the same code in the same way. */
#pragma once

#include "analysis/predict/tested.h"
#include "analysis/predict/uncertain.h"

/* The point's cost is `cost_ns / visits`. */
struct window {
  uint32_t arm; /* NO_INDEX for a baseline */
  uint32_t run; /* of a job, its first */
  double visits, cost_ns, wall_ns;
  double credit_ns; /* below zero for a slowdown */
  const GArray *worked_ns;
  const struct histogram *latencies;
  uint32_t cycles; /* 0 if they are not known */
};

struct arm {
  uint32_t tested, speedup;
  bool slows;
  bool is_check;   /* it says whether virtual speedups hold, and gives no figure */
  bool is_dropped; /* of the kind of experiment that its run gave up */
  GArray *windows; /* of uint32_t */
  uint32_t doubts; /* of enum doubt: those seen in much of its time */
  double doubted_ns[8], wall_ns;
  /* The rest is filled in by the fit. */
  struct uncertain effect; /* the cost saved for each unit of time taken off the code */
  double credit_ns, visits;
};

struct windows {
  const struct tests *tests;
  GArray *all;  /* of struct window */
  GArray *arms; /* of struct arm */
  bool slows;   /* some run turned to real slowdowns */
  bool grouped; /* some run tested everything, and so says something of every context */
  bool is_work, imported;
  double visits, old_visits; /* in the runs with contexts, and in those without */
  double run_wall_ns;        /* of the former */
  uint32_t baselines, flawed;
  uint32_t loaded_baselines; /* that had other load beside them */
};

void windows_init(struct windows *windows, const struct tests *tests, const struct point *point);
void windows_finish(struct windows *windows);

/* The CPU time that the chosen kinds of thread worked in the window; -1 if it is not known. */
double window_work_ns(const struct windows *windows, const struct window *window,
                      const bool *kinds);
