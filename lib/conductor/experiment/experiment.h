/* Runs one experiment at a time on the stage, and records what the points saw. Reads no clock. */
#pragma once

#include "conductor/experiment/neighbours.h"
#include "conductor/experiment/plan.h"
#include "conductor/experiment/work.h"
#include "conductor/record/recorder.h"

struct experimenter {
  struct stage *stage;
  uint32_t cores;
  duration_ns period_ns; /* of sampling */
  struct run *run;
  struct recorder *recorder;
  struct point_watch *points;
  struct work_watch work;
  int64_t stolen_ticks; /* as the last experiment ended */
  struct neighbour_watch neighbours;
  instant_ns run_began_ns;
  GHashTable *groups; /* plan_key to the run's index; NULL until there is one */

  bool running;
  uint32_t number;
  struct plan plan;
  instant_ns began_ns, opens_ns, closes_ns;
  duration_ns total_before_ns, credit_before_ns; /* the ledger's, as it began */
  duration_ns lost_before_ns, worked_before_ns;
  int64_t dropped_before;
  uint32_t flaws;                          /* of enum window_flaw */
  duration_ns longest_period_ns;           /* slower points are not waited for */
  double bare_period_ns[STAGE_POINTS + 1]; /* on the real clock, in recent baselines */
  double slowdown_ns;                      /* noise can take it below zero */

  /* Of the last experiment. */
  double lost_share;   /* of its time, that the program lost */
  uint32_t hindrances; /* of enum doubt: what it saw that stands in the way of virtual speedups */
};

void experimenter_finish(struct experimenter *experimenter);

/* What the plan selects must be on the stage already. */
void experiment_begin(struct experimenter *experimenter, struct plan plan, instant_ns now);

/* Debts are void unless this is called now and then. */
void experiment_renew(struct experimenter *experimenter, instant_ns now);

/* When to ask again; 0 if the experiment is over. */
instant_ns experiment_next_check(struct experimenter *experimenter, instant_ns now);

/* Ends it, and returns whether it measured anything. */
bool experiment_end(struct experimenter *experimenter, instant_ns now);

/* Ends an experiment that took a whole launch as one visit to `point`. */
void experiment_end_launch(struct experimenter *experimenter, uint32_t point, instant_ns now);

/* Ends it without a result. */
void experiment_abandon(struct experimenter *experimenter);
