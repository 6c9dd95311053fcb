/* Each of the user's functions on both sides. Its own time includes the libraries that it calls,
 * and its sleeps. Strings are borrowed from the runs. */
#pragma once

#include "analysis/predict/model.h"
#include "analysis/predict/predict.h"

enum side { BEFORE, AFTER, SIDES };

struct function_tally {
  const char *function, *file; /* `file` is "" if unknown */
  uint32_t line;               /* its hottest: after the change, if it still has samples */
  uint32_t function_count;     /* more than 1 in a sum of tallies */
  double hottest_ns;
  double costs_ns[SIDES], samples[SIDES];
  GArray *contexts[SIDES]; /* of uint32_t; NULL if there are none */
};

/* An empty array of struct function_tally, which frees their contexts. */
GArray *tallies_new(void);
void tally_add(struct function_tally *sum, const struct function_tally *tally);

/* Returns struct function_tally. Each side's times are divided by its divisor. */
GArray *own_times(const struct point_prediction *const points[SIDES], const double divisors[SIDES]);

/* The logarithm of the ratio by which the usual function changed; 0 if there are too few to say. */
double usual_shift(const GArray *tallies);
