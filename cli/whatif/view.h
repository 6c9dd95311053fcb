/* What `causal whatif` found, for its two ways of showing it. */
#pragma once

#include "analysis/predict/predict.h"
#include "analysis/predict/whatif.h"
#include "output/json.h"

struct whatif_answer {
  const struct point_prediction *point;
  const char *metric;
  struct whatif whatif;
};

struct whatif_view {
  const GArray *changes;     /* of struct change */
  const bool *sampled;       /* for each of those */
  GArray *answers;           /* of struct whatif_answer */
  GPtrArray *warnings;       /* of char * */
  bool changes_are_the_runs; /* the user gave none, so they are those that a run tested */
};

void whatif_print_text(const struct whatif_view *view);
json_t *whatif_json(const struct whatif_view *view);
