/* A number with its errors in each draw of the one bootstrap, so that sums keep their correlations.
 */
#pragma once

#include "analysis/predict/tuning.h"

#include <math.h>

struct uncertain {
  double value;
  float errors[DRAWS];
};

static inline void uncertain_add(struct uncertain *sum, const struct uncertain *part,
                                 double weight) {
  sum->value += weight * part->value;
  for (int draw = 0; draw < DRAWS; draw++) sum->errors[draw] += (float)weight * part->errors[draw];
}

static inline double uncertain_deviation(const struct uncertain *number) {
  double squares = 0;
  for (int draw = 0; draw < DRAWS; draw++)
    squares += (double)number->errors[draw] * number->errors[draw];
  return sqrt(squares / DRAWS);
}

/* 1 or -1, by chance, but the same each time that a profile is read. */
static inline float draw_sign(uint64_t source, int draw) {
  uint64_t bits = (source + 1) * UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (bits ^ bits >> 31) >> draw & 1 ? 1 : -1;
}
_Static_assert(DRAWS <= 64, "a draw is one bit of a word");

/* Sources of chance are numbered within each of these. */
enum chance { CHANCE_BLOCK, CHANCE_ARM, CHANCE_MISFIT, CHANCE_FEATURE, CHANCE_CEILING };

static inline uint64_t chance_source(enum chance kind, uint32_t number) {
  return (uint64_t)kind << 32 | number;
}
