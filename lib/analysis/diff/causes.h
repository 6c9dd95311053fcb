/* Which of the user's functions became faster or slower, and what the profiles predict for that. */
#pragma once

#include "analysis/diff/diff.h"

/* Named and timed as in own_times.h. It is one function, or several whose changes are clear only
 * together: then `function` is "", and `file` is too unless they share one. */
struct cause {
  const char *function, *file;
  uint32_t line, function_count;
  double costs_ns[SIDES]; /* as the scale has them */
  bool is_predicted;
  struct estimate predicted; /* percent of the point's cost saved; below zero for slower code */
};

struct causes {
  GArray *all; /* of struct cause: the clear changes, those that matter most first */
  /* The first profile's prediction for all the faster code together. It cannot know of new code, so
   * that for the slower code is the second profile's. */
  bool is_predicted[SIDES];
  struct estimate predicted[SIDES];
};

/* `point` must be on both sides, and `scale` must not be of shares. */
struct causes diff_causes(const struct point_change *point, const struct diff_scale *scale);
