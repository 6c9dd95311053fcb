/* Figures are right, and intervals honest, when the planner chooses experiments by their results.
 */
#include "analysis/predict/warnings.h"
#include "simulation.h"
#include "unit.h"

#include <stdio.h>

enum { RUNS = 40 };

struct score {
  double lines, held, idle_lines, false_alarms, missed, gains, slowdown;
};

static void score_run(struct score *score, const struct sim_program *program,
                      const struct profile *profile) {
  struct predictions *predictions = predict(profile->runs, METRIC_MEAN);
  const GArray *lines = AT(predictions->points, point_prediction, 0)->lines;
  for (guint i = 0; i < lines->len; i++) {
    const struct line_prediction *line = AT(lines, line_prediction, i);
    double truth = sim_truth(program, line->line, line->line, 0.5);
    score->lines++;
    score->held += line->impact.low <= truth + 1e-9 && truth - 1e-9 <= line->impact.high;
    score->idle_lines += truth < 1e-9;
    score->false_alarms += truth < 1e-9 && line->impact.low > 0;
    score->missed += fabs(line->impact.value - truth);
    score->gains += truth;
  }
  const struct totals *totals = &((struct run *)profile->runs->pdata[0])->totals;
  score->slowdown = MAX(score->slowdown, (double)totals->slowdown_ns / (double)totals->wall_ns);
  predictions_free(predictions);
}

/* `most_error` keeps an estimator from passing with intervals so wide that they say nothing. */
static void check(const char *name, const struct sim_program *program, struct sim_machine machine,
                  double most_error) {
  struct score score = {0};
  /* There, all idle lines are one group, so a run is a single trial of a false alarm. */
  uint32_t runs = machine.slows ? 10 * RUNS : RUNS;
  for (uint32_t seed = 0; seed < runs; seed++) {
    struct profile *profile = simulate(program, &machine, seed);
    score_run(&score, program, profile);
    profile_free(profile);
  }
  printf("%s: error %.1f%%, %.1f%% of %.0f intervals hold, %.1f%% false alarms, slowdown %.1f%%\n",
         name, 100 * score.missed / score.gains, 100 * score.held / score.lines, score.lines,
         100 * score.false_alarms / score.idle_lines, 100 * score.slowdown);
  fflush(stdout);
  ck_assert_double_ge(score.held / score.lines, 0.9);
  ck_assert_double_le(score.false_alarms / score.idle_lines, 0.05);
  ck_assert_double_le(100 * score.missed / score.gains, most_error);
  ck_assert_double_le(score.slowdown, 0.09);
}

#define TEN_SECONDS(...) ((struct sim_machine){10 * SECOND, __VA_ARGS__})

START_TEST(quiet) { check("quiet", &sim_pipeline, TEN_SECONDS(0.005), 8); }
START_TEST(noisy) { check("noisy", &sim_pipeline, TEN_SECONDS(0.04), 35); }
START_TEST(drifting) { check("drifting", &sim_pipeline, TEN_SECONDS(0.01, .drift = 0.1), 30); }
START_TEST(stalling) { check("stalling", &sim_pipeline, TEN_SECONDS(0.01, .stalls = 0.03), 20); }
START_TEST(brief) { check("brief", &sim_pipeline, (struct sim_machine){SECOND, 0.01}, 35); }
START_TEST(two_jobs_in_one_segment) { check("jobs", &sim_jobs, TEN_SECONDS(0.01), 12); }
START_TEST(real_slowdowns) {
  check("slowdowns", &sim_outside, TEN_SECONDS(0.01, .slows = true), 15);
}
START_TEST(by_schedule) {
  check("schedule", &sim_outside, TEN_SECONDS(0.002, .job = "solver"), 30);
}

START_TEST(stopped_once_settled) {
  check("settled", &sim_pipeline, TEN_SECONDS(0.01, 0.03, 0.01, .until_settled = true), 35);
}

/* Halving the short job takes so much time off that it could have met a bend, had it any gain. */
START_TEST(a_large_function_that_gains_nothing_is_slack_even_amid_noise) {
  struct score score = {0};
  for (uint32_t seed = 0; seed < 2 * RUNS; seed++) {
    struct profile *profile = simulate(&sim_jobs, &TEN_SECONDS(0.04), seed);
    score_run(&score, &sim_jobs, profile);
    profile_free(profile);
  }
  ck_assert_double_le(100 * score.missed / score.gains, 16);
}

/* Takes over the profile. Both last until the next call. */
static const struct predictions *predictions_for(struct profile *profile) {
  static struct profile *last;
  static struct predictions *predictions;
  if (predictions) predictions_free(predictions);
  if (last && last != profile) profile_free(last);
  last = profile;
  return predictions = predict(profile->runs, METRIC_MEAN);
}

static const struct point_prediction *first_point(struct profile *profile) {
  return AT(predictions_for(profile)->points, point_prediction, 0);
}

/* The line is all of a period of 1 ms, and `stalled` windows in every eight take ten times as long.
 */
static const struct point_prediction *predict_stalling(int stalled, uint32_t flaw) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "stalling");
  add_point(run, "item", POINT_THROUGHPUT);
  add_target(run, "work", "app.c", 7, 64 * 50L);
  for (int i = 0; i < 64; i++) {
    bool stalls = i / 2 * 3 % 8 < stalled;
    duration_ns credit_ns = i % 2 * 25 * MILLISECOND,
                wall_ns = (stalls ? 500 : 50) * MILLISECOND + i % 7;
    uint32_t index =
        add_experiment(run, i % 2 ? 0 : NO_INDEX, i % 2 * 50,
                       (struct measurement){0, 50, wall_ns - credit_ns, wall_ns, credit_ns});
    RUN_AT(run, experiments, experiment, index)->doubts = stalls ? flaw : 0;
  }
  return first_point(profile);
}

START_TEST(flawed_windows_are_left_out_unless_stalls_are_the_rule) {
  const struct point_prediction *point = predict_stalling(3, FLAW_STALLED);
  ck_assert_uint_eq(point->model->windows.flawed, 24);
  ck_assert_double_eq_tol(AT(point->lines, line_prediction, 0)->impact.value, 50, 0.01);
  ck_assert_uint_eq(predict_stalling(6, FLAW_STALLED)->model->windows.flawed, 0);
  ck_assert_uint_eq(predict_stalling(6, FLAW_LOST_SAMPLES)->model->windows.flawed, 48);
  ck_assert_uint_eq(predict_stalling(6, FLAW_PAUSES_OFF)->model->windows.flawed, 48);
}

START_TEST(a_window_without_credit_does_not_inflate_its_arm) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "sparse");
  add_point(run, "item", POINT_THROUGHPUT);
  add_target(run, "work", "app.c", 7, 30);
  for (int i = 0; i < 10; i++) {
    int64_t visits = i % 2 && i < 7 ? 5 : 50;
    duration_ns wall_ns = visits * MILLISECOND + i, credit_ns = i % 2 && i >= 7 ? MILLISECOND : 0;
    duration_ns cost_ns = wall_ns - i % 2 * MILLISECOND;
    add_experiment(run, i % 2 ? 0 : NO_INDEX, i % 2 * 50,
                   (struct measurement){0, visits, cost_ns, wall_ns, credit_ns});
  }
  const struct model *model = first_point(profile)->model;
  ck_assert_double_le(AT(model->windows.arms, arm, 0)->effect.value, 50);
  ck_assert_double_eq_tol(model->baseline.cost_ns, MILLISECOND, 200 * MICROSECOND);
}

START_TEST(experiments_of_coz_that_disagree_give_no_verdict) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "imported");
  run->origin = ORIGIN_COZ;
  add_point(run, "item", POINT_THROUGHPUT);
  add_target(run, "", "app.c", 7, 30);
  const struct {
    uint32_t speedup;
    duration_ns cost_ms;
  } tried[] = {{5, 40}, {40, 105}, {75, 90}};
  for (uint32_t i = 0; i < 60; i++) {
    duration_ns cost_ns = (i % 20 == 9 ? tried[i / 20].cost_ms : 99 + i % 3) * MILLISECOND;
    add_experiment(run, 0, i % 20 == 9 ? tried[i / 20].speedup : 0,
                   (struct measurement){0, 100, cost_ns, cost_ns});
  }
  const GArray *lines = first_point(profile)->lines;
  ck_assert_double_lt(AT(lines, line_prediction, 0)->impact.low, 0);
}

/* The main thread is always busy, and sets the pace. Its helper's time for each item varies. */
START_TEST(work_is_measured_by_the_steadiest_thread_that_keeps_step) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "paced");
  ADD(run, points, point, "work", POINT_THROUGHPUT, .is_work = true);
  add_target(run, "main", "app.c", 7, 3000);
  for (uint32_t kind = 0; kind < 2; kind++) {
    ADD(run, kinds, thread_kind, kind + 1, !kind, 3 * SECOND >> kind, kind * SECOND, 60);
    uint32_t row =
        add_samples(run, kind ? "help@app.c:9" : "main@app.c:7", SAMPLE_USER, 3000 >> kind);
    RUN_AT(run, samples, sample, row)->kind_number = kind + 1;
  }
  for (uint32_t i = 0; i < 60; i++) {
    duration_ns wall_ns = 50 * MILLISECOND, credit_ns = i % 2 * wall_ns / 5;
    duration_ns worked_ns[] = {wall_ns, (15 + i / 2 * 8 % 21) * MILLISECOND};
    add_experiment(
        run, i % 2 ? 0 : NO_INDEX, i % 2 * 20,
        (struct measurement){0, 1, wall_ns - credit_ns + i % 7, wall_ns, credit_ns,
                             .worked_ns = g_array_append_vals(
                                 g_array_new(FALSE, FALSE, sizeof *worked_ns), worked_ns, 2)});
  }
  const struct arm *arm = AT(first_point(profile)->model->windows.arms, arm, 0);
  ck_assert_double_eq_tol(arm->effect.value, 1, 0.01);
  ck_assert_double_lt(uncertain_deviation(&arm->effect), 0.01);
}

/* Each cycle is 20 ms of sleep, and 10 ms of work at a speed that varies. With `is_timer`, a cycle
 * lasts 30 ms whatever happens, and a helper does most of the work. Start-up has no sleep. */
static struct uncertain effect_in_cycles(bool is_timer) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "cycles");
  ADD(run, points, point, "work", POINT_THROUGHPUT, .is_work = true);
  add_target(run, "main", "app.c", 7, 3000);
  for (uint32_t kind = 0; kind <= is_timer; kind++) {
    ADD(run, kinds, thread_kind, kind + 1, !kind, SECOND << 3 * kind, kind * SECOND, 60);
    uint32_t row = add_samples(run, kind ? "help@app.c:9" : "main@app.c:7", SAMPLE_USER, 1000);
    RUN_AT(run, samples, sample, row)->kind_number = kind + 1;
  }
  add_experiment(run, NO_INDEX, 0, (struct measurement){0, 9000, 9 * MILLISECOND, 9 * MILLISECOND});
  for (uint32_t i = 0; i < 60; i++) {
    duration_ns work_ns = g_rand_int_range(random, 14, 27) * MILLISECOND,
                credit_ns = i % 2 * work_ns / 20;
    duration_ns cost_ns = is_timer ? 60 * MILLISECOND : 40 * MILLISECOND + work_ns - credit_ns;
    duration_ns worked_ns[] = {work_ns >> 3 * is_timer, work_ns};
    GArray *times = g_array_new(FALSE, FALSE, sizeof *worked_ns);
    add_experiment(
        run, i % 2 ? 0 : NO_INDEX, i % 2 * 5,
        (struct measurement){0, 1, cost_ns + i % 7, cost_ns + credit_ns, credit_ns,
                             .worked_ns = g_array_append_vals(times, worked_ns, 1 + is_timer),
                             .cycles = 2});
  }
  return AT(first_point(profile)->model->windows.arms, arm, 0)->effect;
}

START_TEST(cycles_steady_the_work_of_a_lone_thread_but_not_of_a_timer) {
  struct uncertain alone = effect_in_cycles(false), timer = effect_in_cycles(true);
  ck_assert_double_eq_tol(alone.value, 1, 0.1);
  ck_assert_double_lt(uncertain_deviation(&alone), 0.1);
  ck_assert_double_gt(uncertain_deviation(&timer), 1);
}

static double mostly_outside_us(const double *times_us) { return times_us[0] + 9000; }

START_TEST(groups_are_tested_however_great_the_noise) {
  struct sim_program program = {{{"main", "serve", 0, 2, 100, 1000}}, mostly_outside_us};
  struct profile *profile = simulate(&program, &TEN_SECONDS(0.3, .slows = true), 1);
  const struct run *run = profile->runs->pdata[0];
  int late[2] = {0};
  for (guint i = run->experiments->len / 2; i < run->experiments->len; i++) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    late[experiment->target == NO_INDEX] += experiment->speedup > 0;
  }
  ck_assert_int_gt(2 * late[true], late[false]);
  profile_free(profile);
}

/* What the check says if real slowdowns of everything cost `factor` times what they should. */
static enum check check_with_slowdowns_times(double factor) {
  struct profile *profile = simulate(&sim_jobs, &(struct sim_machine){40 * SECOND, 0.002}, 1);
  struct run *run = profile->runs->pdata[0];
  for (guint i = 0; i < run->experiments->len; i++) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    duration_ns *cost_ns =
        &RUN_AT(run, measurements, measurement, experiment->first_measurement)->cost_ns;
    if (experiment->slows) *cost_ns = (duration_ns)((double)*cost_ns / 1.2 * (1 + 0.2 * factor));
  }
  return model_check(first_point(profile)->model);
}

START_TEST(a_flawed_slowdown_voids_no_figure) {
  struct profile *profile = simulate(&sim_jobs, &(struct sim_machine){SECOND, 0.01}, 1);
  struct run *run = profile->runs->pdata[0];
  uint32_t last = add_experiment(run, 0, 20, (struct measurement){0, 1, 5, 5, 1});
  RUN_AT(run, experiments, experiment, last)->slows = true;
  RUN_AT(run, experiments, experiment, last)->doubts = FLAW_STALLED;
  ck_assert_uint_eq(first_point(profile)->lines->len, 3 * PART_LINES);
}

START_TEST(load_beside_the_baselines_alone_is_a_doubt) {
  struct profile *profile = simulate(&sim_jobs, &(struct sim_machine){SECOND, 0.01}, 1);
  ck_assert_uint_eq(first_point(profile)->model->doubts, 0);
  struct run *run = profile->runs->pdata[0];
  for (guint i = 0; i < run->experiments->len; i++) {
    struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    if (!experiment->speedup) experiment->doubts = DOUBT_LOAD;
  }
  ck_assert_uint_eq(first_point(profile)->model->doubts, DOUBT_LOAD);
}

START_TEST(pauses_are_given_up_only_for_a_slowdown_that_is_possible) {
  ck_assert_int_eq(check_with_slowdowns_times(1), CHECK_AGREES);
  ck_assert_int_eq(check_with_slowdowns_times(1.5), CHECK_AGREES);
  ck_assert_int_eq(check_with_slowdowns_times(0.5), CHECK_FAILS);
}

START_TEST(work_that_samples_missed_gets_a_warning) {
  struct profile *profile = simulate(&sim_jobs, &(struct sim_machine){SECOND, 0.01}, 1);
  GPtrArray *runs = profile->runs;
  g_autoptr(GPtrArray) none = predict_warnings(runs, predictions_for(profile), METRIC_MEAN);
  ck_assert_uint_eq(none->len, 0);
  RUN_AT((struct run *)runs->pdata[0], kinds, thread_kind, 0)->worked_ns *= 2;
  g_autoptr(GPtrArray) warnings = predict_warnings(runs, predictions_for(profile), METRIC_MEAN);
  ck_assert_uint_eq(warnings->len, 1);
  ck_assert_ptr_nonnull(strstr(warnings->pdata[0], "keep step with the kernel's ticks"));
}

UNIT_MAIN("intervals", a_window_without_credit_does_not_inflate_its_arm,
          work_is_measured_by_the_steadiest_thread_that_keeps_step,
          experiments_of_coz_that_disagree_give_no_verdict,
          groups_are_tested_however_great_the_noise,
          a_large_function_that_gains_nothing_is_slack_even_amid_noise,
          cycles_steady_the_work_of_a_lone_thread_but_not_of_a_timer,
          load_beside_the_baselines_alone_is_a_doubt, a_flawed_slowdown_voids_no_figure,
          pauses_are_given_up_only_for_a_slowdown_that_is_possible,
          work_that_samples_missed_gets_a_warning, quiet, noisy, drifting, stalling, brief,
          two_jobs_in_one_segment, real_slowdowns, by_schedule, stopped_once_settled,
          flawed_windows_are_left_out_unless_stalls_are_the_rule)
