/* Histograms, and the percentiles predicted from them. */
#include "analysis/predict/predict.h"
#include "builder.h"
#include "profile/histogram.h"
#include "unit.h"

#include <math.h>

START_TEST(buckets_tile_the_range) {
  for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
    duration_ns start = bucket_start(bucket), end = bucket_start(bucket + 1);
    ck_assert_uint_eq(bucket_of(start), bucket);
    ck_assert_uint_eq(bucket_of(end - 1), bucket);
    ck_assert_int_le(end - start, MAX(start / 32, 1));
  }
  ck_assert_uint_eq(bucket_of(INT64_MIN), 0);
  ck_assert_uint_eq(bucket_of(INT64_MAX), BUCKETS - 1);
}

START_TEST(quantiles_of_an_even_spread_are_close) {
  struct histogram *even = histogram_new(), *odd = histogram_new();
  ck_assert_double_eq(histogram_quantile(even, 0.5), 0);
  for (int i = 10000; i > 0; i--) histogram_add(i % 2 ? odd : even, i * MICROSECOND);
  histogram_merge(even, odd);
  ck_assert_int_eq(even->total_ns, 5000 * 10001 * MICROSECOND);
  for (int percent = 1; percent <= 99; percent++)
    ck_assert_double_eq_tol(histogram_quantile(even, percent / 100.0) / (percent * 1e5), 1, 0.006);
  histogram_free(even);
  histogram_free(odd);
}

START_TEST(huge_counts_stop_at_the_limit) {
  struct histogram *histogram = histogram_new();
  for (uint32_t bucket = 1; bucket <= 3; bucket++)
    histogram_add_bucket(histogram, bucket, INT64_MAX - 1);
  ck_assert_int_eq(histogram->count, INT64_MAX);
  ck_assert_double_eq(histogram_quantile(histogram, 0.5), 1);
  histogram_free(histogram);
}

/* Exponential latencies, which halving the line cuts by 30%. Each window has a pace of its own, as
 * on a noisy machine. One window in `turn` is an experiment. */
static struct profile *draw(GRand *random, int windows, int turn, int requests) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "drawn");
  add_point(run, "request", POINT_FLOW);
  add_target(run, "serve", "app.c", 7, (int64_t)windows * requests);
  for (int i = 0; i < windows; i++) {
    bool faster = i % turn == 1;
    struct histogram *latencies = histogram_new();
    double pace_ns = g_rand_double_range(random, 0.8, 1.2) * (faster ? 0.7e6 : 1e6);
    for (int j = 0; j < requests; j++)
      histogram_add(latencies, (duration_ns)(-pace_ns * log(1 - g_rand_double(random))));
    add_experiment(run, faster ? 0 : NO_INDEX, faster * 50,
                   (struct measurement){0, requests, latencies->total_ns, SECOND,
                                        faster * requests * MILLISECOND / 2, latencies});
  }
  return profile;
}

struct answer {
  bool given;
  struct estimate gain;
  double baseline_ns;
};

static struct answer answer_of(struct profile *profile, enum metric metric) {
  struct predictions *predictions = predict(profile->runs, metric);
  const struct point_prediction *point =
      &g_array_index(predictions->points, struct point_prediction, 0);
  struct answer answer = {point->lines->len, .baseline_ns = point->baseline_ns};
  if (answer.given) answer.gain = g_array_index(point->lines, struct line_prediction, 0).impact;
  predictions_free(predictions);
  profile_free(profile);
  return answer;
}

START_TEST(intervals_hold_the_truth) {
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  int held = 0;
  double width = 0;
  for (int trial = 0; trial < 100; trial++) {
    struct estimate gain =
        answer_of(draw(random, 60, 3, 100), trial % 2 ? METRIC_P99 : METRIC_P50).gain;
    held += gain.low <= 30 && 30 <= gain.high;
    width += (gain.high - gain.low) / 100;
  }
  ck_assert_int_ge(held, 90);
  ck_assert_double_lt(width, 25);
}

START_TEST(a_baseline_is_the_percentile_of_its_own_requests) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  ck_assert_double_eq_tol(answer_of(draw(random, 200, 2, 100), METRIC_P50).baseline_ns, M_LN2 * 1e6,
                          3e4);
}

START_TEST(too_few_requests_give_no_answer) {
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  ck_assert(answer_of(draw(random, 10, 2, 100), METRIC_P99).given);
  ck_assert(answer_of(draw(random, 10, 2, 99), METRIC_P90).given);
  ck_assert(!answer_of(draw(random, 10, 2, 99), METRIC_P99).given);
  ck_assert(!answer_of(draw(random, 12, 3, 100), METRIC_P99).given);
}

static bool warns_of_tail(bool by_group, enum metric metric) {
  g_autoptr(GRand) random = g_rand_new_with_seed(9);
  struct profile *profile = draw(random, 20, 2, 100);
  struct run *run = profile->runs->pdata[0];
  ADD(run, kinds, thread_kind, 1, true);
  add_target(run, "rare", "app.c", 9, 0);
  add_samples(run, "serve@app.c:7", SAMPLE_USER, 1500);
  add_samples(run, "rare@app.c:9", SAMPLE_USER, by_group ? 500 : 1);
  for (guint i = 0; i < run->samples->len; i++) {
    struct sample *sample = RUN_AT(run, samples, sample, i);
    sample->kind_number = 1;
    sample->measured_ns = sample->time_ns;
  }
  struct group everything = {LEVEL_ALL, .function = "", .caller = "", .changes = ""};
  add_entry(run->groups, &everything);
  for (guint i = 1; i < run->experiments->len; i += 4) {
    RUN_AT(run, experiments, experiment, i)->target = NO_INDEX;
    RUN_AT(run, experiments, experiment, i)->group_number = 1;
  }
  struct predictions *predictions = predict(profile->runs, metric);
  bool warns = false;
  for (guint i = 0; i < predictions->warnings->len; i++)
    warns |= !!strstr(predictions->warnings->pdata[i], "set the tail");
  predictions_free(predictions);
  profile_free(profile);
  return warns;
}

START_TEST(a_tail_that_rests_on_a_group_gets_a_warning) {
  ck_assert(warns_of_tail(true, METRIC_P99));
  ck_assert(!warns_of_tail(false, METRIC_P99));
  ck_assert(!warns_of_tail(true, METRIC_MEAN));
}

UNIT_MAIN("percentiles", a_tail_that_rests_on_a_group_gets_a_warning, buckets_tile_the_range,
          quantiles_of_an_even_spread_are_close, huge_counts_stop_at_the_limit,
          intervals_hold_the_truth, a_baseline_is_the_percentile_of_its_own_requests,
          too_few_requests_give_no_answer)
