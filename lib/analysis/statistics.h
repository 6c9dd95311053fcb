/* The little statistics that intervals need. */
#pragma once

#include <math.h>
#include <stdlib.h>

#define NORMAL_95 1.96
/* How far the upper quartile of a standard normal variable lies above its median. */
#define QUARTILE_DEVIATIONS 0.6745

/* The 97.5th percentile of Student's t, to within 1% from two degrees of freedom up. */
static inline double student_95(double freedom) {
  if (freedom < 2) return 12.71;
  return NORMAL_95 + 2.373 / freedom + 2.823 / (freedom * freedom) + 3.6 / pow(freedom, 3);
}

static inline double square(double value) { return value * value; }

static inline int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`, of which there is at least one. */
static inline double quantile_of(double *values, size_t count, double quantile) {
  qsort(values, count, sizeof *values, compare_doubles);
  double place = quantile * (double)(count - 1);
  size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
  return values[below] + (place - (double)below) * (values[above] - values[below]);
}
