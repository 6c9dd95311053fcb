/* One point's model: what any change would gain. Gains add up in a straight line, by each context's
 * criticality and time, until they reach a limit, where the next bottleneck takes over. */
#pragma once

#include "analysis/predict/effects.h"
#include "analysis/predict/estimate.h"

/* An arm that gained less than the straight line. Both are in percent. */
struct bend {
  struct uncertain straight, gained;
};

/* What speeding up some tested code cannot pass. */
struct limit {
  uint32_t tested;
  GArray *bends;           /* of struct bend, by rising `straight` */
  struct uncertain onward; /* how gains grow past the bend, if there is only one */
  /* Speeding up all the slack code beside it by 100% would lift the limit by this many points. */
  double relief, slack_weight;
};

enum { MOST_LIMITS = 32 };

struct model {
  const struct tests *tests;
  struct windows windows;
  struct baseline baseline;
  bool is_throughput;
  double scale;              /* the criticality of code that sets the pace alone */
  double weight, old_weight; /* a context's share of the point's cost, for each nanosecond */
  struct uncertain *cells;   /* their criticality */
  bool *known;               /* for each cell, whether any experiment bears on it */
  bool *split;               /* for each feature, whether it disagreed with its group */
  GPtrArray *arms_of;        /* for each tested code, NULL or its arms' indexes by rising speedup */
  GArray *limits;            /* of struct limit */
  uint32_t *limits_of;       /* for each context, a bit for each limit that it is under */
  uint32_t doubts;           /* of enum doubt: those that touch every figure */
};

/* `quantile` is 0 for the mean. */
struct model *model_new(const struct tests *tests, const struct point *point, double quantile);
void model_free(struct model *model);

/* The context's time, as a share of the point's cost. */
double model_weight(const struct model *model, uint32_t context);

/* Whether the context has time to spare, and so may be the next bottleneck. */
bool model_is_slack(const struct model *model, uint32_t context);

/* What the arm gained, in percent of the point's cost. */
struct uncertain model_arm_gain(const struct model *model, const struct arm *arm);

/* The most that a straight-line gain within the limit's code comes to. `draw` is -1 for the value.
 */
double limit_cap(const struct limit *limit, double straight, int draw);

enum check { CHECK_AGREES, CHECK_UNCLEAR, CHECK_FAILS };

/* Whether the two kinds of experiment agree on everything, as they must if pauses hold. */
enum check model_check(const struct model *model);
