/* The little statistics that intervals need. */
#pragma once

#include <math.h>

#define NORMAL_95 1.96

/* The 97.5th percentile of Student's t, to within 1% from two degrees of freedom up. */
static inline double student_95(double freedom) {
  if (freedom < 2) return 12.71;
  return NORMAL_95 + 2.373 / freedom + 2.823 / (freedom * freedom) + 3.6 / pow(freedom, 3);
}

static inline double square(double value) { return value * value; }
