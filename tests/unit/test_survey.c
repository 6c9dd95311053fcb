#include "analysis/survey.h"
#include "unit.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum { SLICES = 4 };
#define SLICE (100 * MILLISECOND)

static struct prospect measured(const int64_t visits[SLICES]) {
  struct prospect prospect = {.kind = PROSPECT_FUNCTION, .hit_ns = 5 * MICROSECOND};
  for (int i = 0; i < SLICES; i++) prospect_add_slice(&prospect, visits[i], SLICE);
  return prospect;
}

static enum fitness fitness_of(const int64_t visits[SLICES]) {
  struct prospect prospect = measured(visits);
  return prospect_fitness(&prospect);
}

START_TEST(figures_follow_from_slices) {
  struct prospect prospect = measured((int64_t[]){50, 150, 50, 150});
  ck_assert_double_eq_tol(prospect_rate(&prospect), 1000, 1e-9);
  ck_assert_double_eq_tol(prospect_variation(&prospect), 0.5, 1e-9);
  ck_assert_double_eq_tol(prospect_cost(&prospect), 0.005, 1e-9);
}
END_TEST

START_TEST(a_slow_beat_does_not_vary) {
  struct prospect prospect = measured((int64_t[]){1, 2, 1, 2});
  ck_assert_double_eq_tol(prospect_variation(&prospect), 0, 1e-6);
}
END_TEST

START_TEST(each_fault_has_its_verdict) {
  ck_assert_int_eq(fitness_of((int64_t[]){90, 110, 90, 110}), FITNESS_GOOD);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 200, 0, 200}), FITNESS_UNSTEADY);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 1, 0, 1}), FITNESS_RARE);
  ck_assert_int_eq(fitness_of((int64_t[]){3000, 3000, 3000, 3000}), FITNESS_TOO_HOT);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 0, 0, 0}), FITNESS_UNVISITED);
  ck_assert_int_eq(fitness_of((int64_t[]){-1, INT64_MAX, -1, 5}), FITNESS_UNMEASURED);
}
END_TEST
