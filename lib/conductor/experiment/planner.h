/* Chooses each experiment. Every candidate gets windows in proportion to what is at stake, within
 * the budget. Reads no clock. */
#pragma once

#include "conductor/experiment/candidates.h"

struct situation {
  duration_ns elapsed_ns;  /* of profiling, over all launches */
  duration_ns launch_ns;   /* how long a launch lasts; 0 until one has ended */
  duration_ns slowdown_ns; /* that experiments have caused */
  bool crowded;            /* more threads want to run than there are cores */
};

struct planner {
  double budget;      /* the slowdown that experiments may cause, as a share; 0 for no limit */
  bool guided;        /* the user chose the code */
  bool checks;        /* it compares the two kinds of experiment now and then */
  bool slows;         /* it has turned to real slowdowns */
  bool check_unclear; /* so far they seem to disagree */
  bool settled;
  GArray *candidates;  /* of struct candidate */
  GPtrArray *records;  /* beside them, what their experiments have been like */
  GHashTable *by_key;  /* owns those */
  struct record *last; /* of the last plan; NULL after a baseline */
  GRand *random;
  uint32_t since_baseline, experiments, checked;
  bool after_strong;
};

void planner_init(struct planner *planner, double budget, bool guided, bool checks, uint32_t seed);
void planner_finish(struct planner *planner);

/* Takes the array over. */
void planner_set_candidates(struct planner *planner, GArray *candidates);

/* From now on every experiment is a real slowdown. */
void planner_turn_to_slowdowns(struct planner *planner);

struct plan planner_next(struct planner *planner, const struct situation *situation);

/* Takes the last plan back, since its code is not running just now. */
void planner_pass_over(struct planner *planner);

/* Says what share of its time the last experiment cost the program. */
void planner_note_cost(struct planner *planner, double lost_share);

/* The last experiment will be left out of the figures, so its code is as untested as before. */
void planner_note_flaw(struct planner *planner);
