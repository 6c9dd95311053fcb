/* All that `causal diff` shows, worked out once for all its renderers. */
#pragma once

#include "analysis/diff/causes.h"
#include "output/figures.h"
#include "output/figures_json.h"

struct diff_view {
  const char *paths[SIDES];
  const struct build *builds[SIDES];
  GArray *points;                   /* of struct point_change */
  const struct point_change *point; /* that the functions and the bottleneck refer to, or NULL */
  struct bottleneck_change bottleneck;
  struct diff_scale scale;
  bool off_cpu;
  GArray *functions;    /* of struct function_change */
  struct causes causes; /* `all` is NULL without a point, and off the CPU */
  guint limit;          /* on the functions shown */
  GPtrArray *warnings;
};

static inline const char *metric_label(enum metric metric) {
  static const char *const labels[] = {"mean", "p50", "p90", "p99"};
  return labels[metric];
}

/* The point, from whichever side has it. */
static inline const struct point_prediction *changed_point(const struct point_change *change) {
  return change->sides[BEFORE] ? change->sides[BEFORE] : change->sides[AFTER];
}

/* What a change of the point is a percentage of, such as `the p99 latency of "request"`. */
char *diff_measure_text(const struct point_change *change);

/* The measured change at a point that is on both sides, in one sentence. */
char *diff_sentence(const struct point_change *change);

/* Its function, or such as "12 smaller functions". */
char *diff_cause_name(const struct cause *cause);

/* What the functions' times are for, such as `per visit to "request"`. Not for shares. */
char *diff_basis_text(const struct diff_view *view);

void diff_print_text(const struct diff_view *view);
void diff_print_messages(const struct diff_view *view);
json_t *diff_json(const struct diff_view *view);
