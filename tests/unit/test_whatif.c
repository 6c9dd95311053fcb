/* Targets as users write them, and what the model says of several changes together. */
#include "simulation.h"
#include "unit.h"

static struct profile *profile;
static struct predictions *predictions;

static const struct point_prediction *profile_of(const struct sim_program *program) {
  profile = simulate(program, &(struct sim_machine){20 * SECOND, 0.002}, 1);
  predictions = predict(profile->runs, METRIC_MEAN);
  return AT(predictions->points, point_prediction, 0);
}

static GArray *parse(const char *words) {
  g_auto(GStrv) texts = g_strsplit(words, " ", -1);
  return changes_parse(texts, NULL);
}

static struct whatif whatif(const char *words) {
  g_autoptr(GArray) changes = parse(words);
  g_autoptr(GArray) cover = cover_changes(predictions->contexts, changes, NULL);
  return whatif_predict(AT(predictions->points, point_prediction, 0)->model, cover);
}

#define assert_saves(words, percent)                                                               \
  ck_assert_double_eq_tol(whatif(words).gain.saved.value, percent, 1.5)

START_TEST(every_sort_of_target_is_found) {
  profile_of(&sim_pipeline);
  assert_saves("app.c:100=100", sim_truth(&sim_pipeline, 100, 100, 1));
  assert_saves("app.c:100-111=20", 16);
  assert_saves("parse=20", 16);
  assert_saves("app.c=20", 20);
  assert_saves("checksum=50", 10);
  assert_saves("checksum@caller=consume=50", 0);
  assert_saves("app.c:200-211@caller=app.c:1=50", 10);
  assert_saves("checksum@thread=main=50", 10);
  assert_saves("thread:main=20", 20);
  assert_saves("thread:tidy=100", 0);
  assert_saves("parse=20 parse=10 checksum=20", 20);
}

START_TEST(gains_stop_at_the_next_bottleneck_until_that_is_faster_too) {
  profile_of(&sim_pipeline);
  struct whatif limited = whatif("parse=80");
  ck_assert_double_eq_tol(limited.gain.saved.value, 28, 1.5);
  ck_assert_double_eq_tol(limited.gain.straight, 64, 2);
  ck_assert_str_eq(limited.next_thread, "consume");
  ck_assert_str_eq(limited.next_function, "store");
  ck_assert_str_eq(whatif("checksum=10").next_function, "parse");
  assert_saves("parse=80 store=20", 38.4);
  assert_saves("everything=50", 50);
}

/* Halving the producer gains as much as halving `parse`, so half of its windows can stand for that.
 */
START_TEST(disturbed_windows_of_a_thread_do_not_cap_a_function_that_gained_more) {
  profile_of(&sim_pipeline);
  struct run *run = profile->runs->pdata[0];
  uint32_t parse_group = 0, count = 0;
  while (strcmp(RUN_AT(run, groups, group, parse_group)->function, "parse") != 0) parse_group++;
  for (guint i = 0; i < run->experiments->len; i++) {
    struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    if (experiment->speedup != IMPACT_SPEEDUP || !experiment->group_number) continue;
    const struct group *group = RUN_AT(run, groups, group, experiment->group_number - 1);
    if (group->level != LEVEL_THREADS || group->kinds != 1) continue;
    struct measurement *window =
        RUN_AT(run, measurements, measurement, experiment->first_measurement);
    if (count++ % 2) {
      window->cost_ns += window->cost_ns / 25 * (count % 5);
    } else {
      experiment->group_number = parse_group + 1;
      window->credit_ns = window->credit_ns / 5 * 4;
    }
  }
  ck_assert_uint_ge(count, 2 * FEWEST_WINDOWS);
  predictions_free(predictions);
  predictions = predict(profile->runs, METRIC_MEAN);
  assert_saves("parse=50", 28);
}

static double one_thread_us(const double *times_us) { return times_us[0] + times_us[1]; }

START_TEST(an_arm_that_falls_short_by_chance_is_no_sure_ceiling) {
  const struct sim_program program = {
      {{"work", "find", 0, 2, 100, 1000}, {"work", "encode", 0, 2, 200, 1050}}, one_thread_us};
  int limited = 0;
  for (uint32_t seed = 0; seed < 200; seed++) {
    profile = simulate(&program, &(struct sim_machine){10 * SECOND, 0.04}, seed);
    predictions = predict_lines(profile->runs, METRIC_MEAN);
    struct gain gain = whatif("find=85").gain;
    limited += gain.limit != NO_INDEX;
    ck_assert_double_gt(gain.saved.high, whatif("find=50").gain.saved.high + 1);
    predictions_free(predictions);
    profile_free(profile);
  }
  ck_assert_int_gt(limited, 0);
}

START_TEST(a_bend_within_one_segment_is_found) {
  profile_of(&sim_jobs);
  assert_saves("long_job=90", sim_truth(&sim_jobs, 200, 299, 0.9));
  assert_saves("long_job=90 plan=50", 100 * (1 - 2100 / 3800.0));
  assert_saves("short_job=50", 0);
}

static const struct line_prediction *find(const GArray *list, enum target_kind kind,
                                          const char *name) {
  for (guint i = 0; i < list->len; i++) {
    const struct line_prediction *whole = AT(list, line_prediction, i);
    if (whole->kind == kind && !strcmp(kind == TARGET_FILE ? whole->file : whole->function, name))
      return whole;
  }
  ck_abort_msg("no figure for %s", name);
}

START_TEST(wholes_have_figures_and_none_passes_its_caller) {
  const GArray *wholes = profile_of(&sim_pipeline)->wholes;
  ck_assert_double_le(find(wholes, TARGET_FUNCTION, "parse")->impact.value,
                      find(wholes, TARGET_FUNCTION, "produce")->impact.value + 1e-9);
  ck_assert_double_eq_tol(find(wholes, TARGET_FILE, "app.c")->impact.value, 50, 1);
  ck_assert_int_eq(find(wholes, TARGET_THREAD, "tidy")->verdict, VERDICT_NO_EFFECT);
  ck_assert_double_eq_tol(find(wholes, TARGET_PATH, "produce > checksum")->impact.value, 10, 1);
  ck_assert_int_eq(find(wholes, TARGET_PATH, "consume > checksum")->verdict, VERDICT_NO_EFFECT);
}

START_TEST(the_best_lines_are_confirmed_and_small_gains_are_told_from_none) {
  const GArray *lines = profile_of(&sim_pipeline)->lines;
  ck_assert_uint_eq(lines->len, 4 * PART_LINES);
  ck_assert_int_eq(AT(lines, line_prediction, 0)->basis, BASIS_OWN);
  for (guint i = 0; i < lines->len; i++) {
    const struct line_prediction *line = AT(lines, line_prediction, i);
    if (line->line == 211) ck_assert_int_eq(line->verdict, VERDICT_SMALL_GAIN);
    if (line->line == 211) ck_assert_int_eq(line->basis, BASIS_GROUP);
    if (line->line >= 300) ck_assert_int_eq(line->verdict, VERDICT_NO_EFFECT);
  }
}

/* A main thread works 30% of its time, beside a thread that never waits and wakes others. */
static bool busy_waker_is_job(uint64_t awaited_lock) {
  struct profile *own = profile_new();
  struct run *run = profile_add_run(own, "waker");
  ADD(run, kinds, thread_kind, 1, true, .worked_ns = 300 * MILLISECOND);
  ADD(run, kinds, thread_kind, 2, false, .worked_ns = SECOND, .wakes = 30);
  uint32_t rows[] = {add_samples(run, "main@app.c:1", SAMPLE_USER, 300),
                     add_samples(run, "main@app.c:2", SAMPLE_WAIT, 700),
                     add_samples(run, "serve@app.c:9", SAMPLE_USER, 1000)};
  for (int i = 0; i < 3; i++) RUN_AT(run, samples, sample, rows[i])->kind_number = 1 + i / 2;
  RUN_AT(run, samples, sample, rows[1])->object = awaited_lock;
  struct predictions *found = predict(own->runs, METRIC_MEAN);
  bool is_job = AT(found->contexts->kinds, pooled_kind, 1)->is_job;
  predictions_free(found);
  profile_free(own);
  return is_job;
}

START_TEST(a_thread_that_must_be_what_main_waits_for_is_part_of_the_job) {
  ck_assert(busy_waker_is_job(0x1000));
  ck_assert(!busy_waker_is_job(0));
}

START_TEST(paths_match_whole_parts) {
  const struct {
    const char *change, *file;
    bool covers;
  } cases[] = {{"a.c=1", "/src/a.c", true},         {"a.c=1", "/src/data.c", false},
               {"./src/a.c:7=1", "/src/a.c", true}, {"a.c:8-9=1", "/src/a.c", false},
               {"src/=1", "/x/src/b/a.c", true},    {"src/b=1", "/x/src/b/a.c", true},
               {"src=1", "/x/src/a.c", false},      {"/src/=1", "/x/src/a.c", false}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GArray) changes = parse(cases[i].change);
    ck_assert_msg(code_name_has_line(&AT(changes, change, 0)->code, cases[i].file, 7) ==
                      cases[i].covers,
                  "%s", cases[i].change);
  }
}

START_TEST(bad_changes_are_refused) {
  const char *bad[] = {"parse",       "parse=",    "parse=101",          "parse=-5",  "=50",
                       "a.c:0=50",    "a.c:9-3=5", "a.c:3-=5",           "thread:=5", "f@caller==5",
                       "f@thread==5", "\xff=5",    "thread:a@thread=b=5"};
  for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) ck_assert_msg(!parse(bad[i]), "%s", bad[i]);
  g_autoptr(GArray) good = parse("operator==50% ns::f=50 g@caller=h=50 h=20");
  ck_assert_str_eq(AT(good, change, 0)->target, "operator=");
  for (uint32_t i = 0; i < good->len; i++) ck_assert_uint_eq(AT(good, change, i)->sort, i - !!i);
}

UNIT_MAIN("whatif", a_thread_that_must_be_what_main_waits_for_is_part_of_the_job,
          every_sort_of_target_is_found, gains_stop_at_the_next_bottleneck_until_that_is_faster_too,
          disturbed_windows_of_a_thread_do_not_cap_a_function_that_gained_more,
          an_arm_that_falls_short_by_chance_is_no_sure_ceiling, a_bend_within_one_segment_is_found,
          wholes_have_figures_and_none_passes_its_caller,
          the_best_lines_are_confirmed_and_small_gains_are_told_from_none, paths_match_whole_parts,
          bad_changes_are_refused)
