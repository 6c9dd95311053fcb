/* The order, length and kind of experiments. */
#include "conductor/experiment/budget.h"
#include "conductor/experiment/method.h"
#include "conductor/experiment/neighbours.h"
#include "conductor/experiment/planner.h"
#include "conductor/experiment/rates.h"
#include "conductor/experiment/schedule.h"
#include "unit.h"

enum { PLANS = 600 };

static struct planner planner;

/* Target 0 has most at stake and is dear; target 1 costs nothing. */
static void start(double budget, bool checks) {
  planner_init(&planner, budget, false, checks, 1);
  const struct candidate two[] = {{0, group_of_level(LEVEL_FUNCTION), 50, 30, 0.3},
                                  {1, group_of_level(LEVEL_FUNCTION), 50, 10, 0}};
  planner_set_candidates(&planner, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *two), two,
                                                       G_N_ELEMENTS(two)));
}

struct counts {
  int targets[2], baselines, checks[2];
};

static struct counts count_plans(struct situation situation) {
  struct counts counts = {0};
  for (int i = 0; i < PLANS; i++) {
    struct plan plan = planner_next(&planner, &situation);
    ++*(!plan.speedup             ? &counts.baselines
        : plan.target == NO_INDEX ? &counts.checks[plan.slows]
                                  : &counts.targets[plan.target]);
  }
  planner_finish(&planner);
  return counts;
}

START_TEST(windows_go_by_what_is_at_stake) {
  start(0, false);
  struct counts counts = count_plans((struct situation){SECOND});
  ck_assert_int_eq(counts.baselines, PLANS / 3);
  ck_assert_double_eq_tol((double)counts.targets[0] / counts.targets[1], 3, 0.4);
}

START_TEST(once_the_budget_is_spent_only_free_experiments_go_on) {
  start(0.1, true);
  struct counts counts = count_plans((struct situation){SECOND, .slowdown_ns = SECOND / 9});
  ck_assert_int_eq(counts.targets[0] + counts.checks[0] + counts.checks[1], 0);
  ck_assert_int_gt(counts.targets[1], PLANS / 2);
}

START_TEST(both_kinds_of_experiment_are_checked_alike_and_seldom) {
  start(0, true);
  struct counts counts = count_plans((struct situation){SECOND});
  ck_assert_int_le(abs(counts.checks[0] - counts.checks[1]), 1);
  ck_assert_int_ge(counts.checks[1], 2 * FEWEST_WINDOWS);
  ck_assert_int_lt(counts.checks[1], PLANS / 30);
}

START_TEST(slowdowns_begin_with_everything_and_wait_until_they_can_afford_it) {
  start(0.1, false);
  planner_turn_to_slowdowns(&planner);
  const struct candidate two[] = {{0, group_of_level(LEVEL_FUNCTION), 50, 30, 0},
                                  {NO_INDEX, group_of_level(LEVEL_ALL), 20, 1, 0.2}};
  planner_set_candidates(&planner, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *two), two,
                                                       G_N_ELEMENTS(two)));
  for (int i = 0; i < 9; i++)
    ck_assert(
        !planner_next(&planner, &(struct situation){SECOND, .slowdown_ns = SECOND / 9}).speedup);
  ck_assert_int_eq(planner_next(&planner, &(struct situation){SECOND}).group.level, LEVEL_ALL);
  ck_assert_uint_eq(planner_next(&planner, &(struct situation){SECOND}).target, 0);
  planner_finish(&planner);
}

START_TEST(a_flawed_first_slowdown_is_tried_again_but_not_for_ever) {
  start(0, false);
  planner_turn_to_slowdowns(&planner);
  const struct candidate two[] = {{0, group_of_level(LEVEL_FUNCTION), 50, 30, 0},
                                  {NO_INDEX, group_of_level(LEVEL_ALL), 20, 1, 0.2}};
  planner_set_candidates(&planner, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *two), two,
                                                       G_N_ELEMENTS(two)));
  int tries = 0;
  for (int i = 0; i < 12; i++) {
    struct plan plan = planner_next(&planner, &(struct situation){SECOND});
    tries += plan.speedup && plan.target == NO_INDEX;
    planner_note_flaw(&planner);
  }
  ck_assert_int_eq(tries, FEWEST_WINDOWS + 1);
  planner_finish(&planner);
}

/* A segment runs the selected job and another in turn. Half of the samples come a turn late. */
START_TEST(a_sample_that_was_held_back_keeps_its_segments_outcome) {
  enum { TURNS = 100, GENERAL = 5, TID = 7, SELECTED = 11, OTHER = 13 };
  static struct history history;
  static struct stage_selection selection;
  float shares[2 * TURNS] = {0};
  for (uint32_t turn = 1; turn <= TURNS; turn++) {
    history_end_segment(&history, history_turn(TID, turn - 1), turn % 2 ? OTHER : SELECTED);
    for (uint32_t late = 0; late < 2; late++) {
      shares[2 * TURNS - 1 - history.count] = (float)((turn - late) % 2);
      history_add(&history,
                  (struct past_sample){
                      0, {GENERAL, GENERAL + 1}, 0, MILLISECOND, history_turn(TID, turn - late)});
    }
  }
  struct rate_table table;
  rate_table_init(&table);
  rate_table_publish(&table, &history, shares, false, selection.rates);
  rate_table_finish(&table);
  for (uint32_t outcome = SELECTED; outcome <= OTHER; outcome += OTHER - SELECTED)
    ck_assert_int_eq(
        rate_find(selection.rates, rate_tag(outcome_key(GENERAL, outcome), PART_OUTCOME)),
        outcome == SELECTED ? RATE_ONE : 0);
}

/* The program runs on core 0 of two. Core 1 is idle for so many ticks, last saw it then, and had
 * that much of its work. */
static bool is_squeezed(uint32_t threads, int allowed, int64_t idle_ticks, instant_ns seen_ns,
                        duration_ns worked_ns) {
  static struct history history;
  static struct stage_ledger ledger;
  for (uint32_t i = 0; i < HISTORY_SAMPLES; i++)
    history_add(&history, (struct past_sample){.tid = -1 - (int32_t)(i % threads)});
  struct demand demand = {demand_of(&history).threads};
  for (int core = 0; core < allowed; core++) CPU_SET(core, &demand.allowed);
  ledger.cores[0].seen_ns = 2 * SECOND;
  ledger.cores[1].seen_ns = seen_ns;
  ledger.cores[1].worked_ns[3] = worked_ns;
  struct neighbour_watch watch = {{.idle_ticks = {7, 7}}};
  return neighbours_squeeze(&watch, &(struct core_times){.idle_ticks = {7, 7 + idle_ticks}},
                            &ledger, &demand, SECOND, 2 * SECOND);
}

START_TEST(a_core_that_others_keep_counts_only_if_the_program_could_use_it) {
  ck_assert(is_squeezed(2, 2, 0, 0, 0));
  ck_assert(!is_squeezed(1, 2, 0, 0, 0));
  ck_assert(!is_squeezed(2, 2, 0, 0, SECOND));
  ck_assert(!is_squeezed(2, 1, 0, 0, 0));
  ck_assert(!is_squeezed(2, 2, 1, 0, 0));
  ck_assert(!is_squeezed(8, 2, 0, 2 * SECOND, 0));
}

static duration_ns window_for(struct situation situation) {
  start(0, false);
  duration_ns window_ns = planner_next(&planner, &situation).window_ns;
  planner_finish(&planner);
  return window_ns;
}

START_TEST(windows_grow_with_the_run_but_fit_in_a_launch) {
  ck_assert_int_lt(window_for((struct situation){0}), 10 * MILLISECOND);
  ck_assert_int_gt(window_for((struct situation){5 * SECOND}), 40 * MILLISECOND);
  ck_assert_int_gt(window_for((struct situation){5 * SECOND, .crowded = true}), 80 * MILLISECOND);
  ck_assert_int_lt(window_for((struct situation){5 * SECOND, 80 * MILLISECOND}), 12 * MILLISECOND);
  ck_assert_int_lt(window_for((struct situation){9000 * SECOND}), SECOND / 2);
}

START_TEST(samples_and_experiments_together_keep_to_the_slowdown_allowed) {
  for (int permille = 3; permille < 500; permille++) {
    double allowed = permille / 1000.0;
    double sampling = (double)SAMPLE_COST / (double)budget_sampling_period(allowed);
    ck_assert_double_gt(budget_for_experiments(allowed), 0);
    ck_assert_double_le(sampling + budget_for_experiments(allowed), allowed + 1e-12);
  }
  ck_assert(budget_sampling_period(0) == MILLISECOND && budget_for_experiments(0) == 0);
  ck_assert_int_eq(budget_sampling_period(1e-30), budget_sampling_period(1e-3));
}

START_TEST(only_a_lasting_hindrance_changes_the_kind_of_experiment) {
  struct method_watch watch = {0};
  for (int i = 0; i < 100; i++) ck_assert(!method_after_window(&watch, i % 4 ? 0 : DOUBT_SPINNING));
  const char *reason = NULL;
  for (int i = 0; i < 10 && !reason; i++) reason = method_after_window(&watch, DOUBT_OUTSIDE);
  ck_assert(reason && strstr(reason, "outside the run"));
}

START_TEST(ranks_that_come_at_different_times_make_the_same_experiment) {
  int baselines = 0;
  for (int64_t slot = 1000; slot < 1000 + PLANS; slot++) {
    struct plan early = schedule_plan("solver", slot * JOB_SLOT + MILLISECOND, 0.08);
    struct plan late = schedule_plan("solver", slot * JOB_SLOT + 9 * MILLISECOND, 0.08);
    ck_assert(early.speedup == late.speedup && early.group.lot == late.group.lot && early.slows);
    ck_assert_int_eq(early.settle_ns + early.window_ns,
                     late.settle_ns + late.window_ns + 8 * MILLISECOND);
    baselines += !early.speedup;
  }
  ck_assert_int_eq(baselines, PLANS / 3);
}

UNIT_MAIN("planner", windows_go_by_what_is_at_stake,
          once_the_budget_is_spent_only_free_experiments_go_on,
          both_kinds_of_experiment_are_checked_alike_and_seldom,
          a_sample_that_was_held_back_keeps_its_segments_outcome,
          a_core_that_others_keep_counts_only_if_the_program_could_use_it,
          a_flawed_first_slowdown_is_tried_again_but_not_for_ever,
          slowdowns_begin_with_everything_and_wait_until_they_can_afford_it,
          windows_grow_with_the_run_but_fit_in_a_launch,
          samples_and_experiments_together_keep_to_the_slowdown_allowed,
          only_a_lasting_hindrance_changes_the_kind_of_experiment,
          ranks_that_come_at_different_times_make_the_same_experiment)
