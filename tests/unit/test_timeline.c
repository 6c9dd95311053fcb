/* A thread's calls, waits, pauses and delays, on a made-up clock. */
#include "runtime/delay/calls.h"
#include "runtime/points/poll.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/samples.h"
#include "unit.h"

#include <sched.h>

#define US MICROSECOND
/* Each look at the clock takes this long, so that a spin gets somewhere. */
enum { LOOK_NS = 10 };

static struct stage stage;
static struct thread self;
static instant_ns wall_ns = SECOND;
static duration_ns cpu_ns, sampled_ns[STATE_SLEEP + 1];

/* What the code under test calls, outside itself. */
struct stage *the_stage = &stage;
THREAD_LOCAL struct thread *current_thread = &self;
const struct stage_follower *the_follower;
int sched_getcpu(void) { return 0; }
duration_ns sampler_period(__attribute__((unused)) const struct thread *thread) {
  return MILLISECOND;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time) {
  wall_ns += LOOK_NS;
  cpu_ns += LOOK_NS;
  *time = ns_to_timespec(clock == CLOCK_MONOTONIC ? wall_ns : cpu_ns);
  return 0;
}

void samples_add_absence(struct thread *thread, enum stage_state state, duration_ns away_ns,
                         const void *function, uintptr_t lock) {
  ck_assert(thread == &self && !function && !lock);
  sampled_ns[state] += away_ns;
}

static int work_edges;
static uint64_t last_cycles;
void points_stamp_work(const struct thread *thread, uint64_t cycles) {
  work_edges += thread == &self;
  last_cycles = cycles;
}

/* No other point, breakpoint or interpreter is there to be attended to. */
#define UNREACHED(type, name, ...)                                                                 \
  type name(__VA_ARGS__) { ck_abort_msg(#name " %p", (const void *)thread); }
UNREACHED(void, points_flush, struct thread *thread)
UNREACHED(void, points_read_counters, struct thread *thread)
UNREACHED(void, breakpoints_attend, struct thread *thread)
UNREACHED(duration_ns, hit_cost_charge, struct thread *thread,
          __attribute__((unused)) duration_ns ran_ns)
bool python_is_gil(uintptr_t object) { return object; }

static void start(uint32_t speedup, bool slows) {
  stage.experiment = (struct stage_experiment){
      .speedup = speedup, .slows = slows, .began_ns = wall_ns, .expires_ns = INT64_MAX};
  stage.selection.rule_count = 1;
  stage.selection.rules[0] = (struct stage_rule){UINT32_MAX, 0, RATE_ONE};
  self = (struct thread){.active = true, .tid = 1};
  timeline_start(&self, timeline_origin(NULL));
  timeline_start_segment(&self, NULL, false);
}

static void run_for(duration_ns time_ns) {
  wall_ns += time_ns;
  cpu_ns += time_ns;
}

/* Makes a call that is off the CPU for `away_ns`, while other threads earn `earned_ns`. Returns how
 * much longer than that it took. */
static duration_ns make_call(enum call_kind kind, duration_ns away_ns, duration_ns earned_ns) {
  instant_ns before_ns = wall_ns;
  struct call call = {&call, kind};
  call_begin(&self, &call);
  wall_ns += away_ns;
  stage.ledger.total_ns += earned_ns;
  call_end(&self, &call);
  return wall_ns - before_ns - away_ns;
}

#define assert_near(time_ns, expected_ns) ck_assert_double_eq_tol(time_ns, expected_ns, 2 * US)

START_TEST(running_earns_credit_and_counts_as_work) {
  start(25, false);
  run_for(400 * US);
  assert_near(make_call(CALL_WAKE, 0, 0), 0);
  assert_near(stage.ledger.total_ns, 100 * US);
  assert_near(stage.ledger.cores[0].worked_ns[0], 400 * US);
}

START_TEST(a_thread_pays_before_it_wakes_another_and_that_is_no_work) {
  start(0, false);
  stage.ledger.total_ns = 300 * US;
  assert_near(make_call(CALL_WAKE, 0, 0), 300 * US);
  assert_near(stage.ledger.cores[0].worked_ns[0], 0);
}

START_TEST(a_wait_pays_up_to_its_own_length) {
  start(0, false);
  assert_near(make_call(CALL_WAIT, 500 * US, 200 * US), 0);
  assert_near(make_call(CALL_WAIT, 500 * US, 800 * US), 300 * US);
  assert_near(sampled_ns[STATE_WAIT], 1000 * US);
}

static const char hot_site;

static void make_hot_call(duration_ns away_ns) {
  struct call call = {&hot_site, CALL_RECEIVE};
  struct thread *thread = call_open(&call);
  wall_ns += away_ns;
  call_close(thread, &call);
}

/* What a tick finds, in a thread that has blocked since the last. */
static bool seems_to_wait_unseen(void) {
  self.timeline.voluntary = -1000;
  self.timeline.blocks = self.flags = 0;
  timeline_settle_unmarked(&self, timeline_advance(&self, true));
  return self.flags & FLAG_UNSEEN_WAITS;
}

START_TEST(without_a_perf_page_waits_at_hot_sites_are_found_by_their_length) {
  start(0, false);
  while (!hot_sites_has(&self.hot, &hot_site)) make_hot_call(0);
  make_hot_call(500 * US);
  ck_assert(!seems_to_wait_unseen());
  make_hot_call(300 * US);
  assert_near(sampled_ns[STATE_WAIT], 300 * US);
  for (int i = 0; i < 20; i++) make_hot_call(5 * US);
  ck_assert(!seems_to_wait_unseen());
  make_hot_call(0);
  wall_ns += 500 * US;
  ck_assert(seems_to_wait_unseen());
}

START_TEST(a_sleep_is_drawn_out_by_all_that_is_owed) {
  start(0, false);
  assert_near(make_call(CALL_SLEEP, 500 * US, 100 * US), 100 * US);
  assert_near(sampled_ns[STATE_SLEEP], 500 * US);
}

START_TEST(a_sleep_earns_only_for_its_time_in_the_experiment) {
  start(50, false);
  stage.experiment.began_ns = wall_ns + SECOND - 200 * US;
  make_call(CALL_SLEEP, SECOND, 0);
  assert_near(stage.ledger.total_ns, 100 * US);
}

/* Or the thread that it shares a core with would come back as far ahead. */
START_TEST(a_sleeper_in_debt_leaves_no_mark_on_its_core) {
  start(0, false);
  stage.ledger.total_ns = 10 * MILLISECOND;
  struct ledger other = {.settled_ns = 10 * MILLISECOND, .thread = 2};
  ledger_occupy(&stage.ledger, &other, 0, wall_ns);
  timeline_settle(&self, (struct stretch){.away_ns = 20 * MILLISECOND}, ABSENCE_SLEPT);
  ck_assert_int_eq(stage.ledger.cores[0].settled_ns, 10 * MILLISECOND);
}

START_TEST(nor_does_one_that_waits_on_after_a_timeout) {
  start(0, false);
  struct call call = {&call, CALL_WAIT};
  call_begin(&self, &call);
  call.kind = CALL_SLEEP;
  struct ledger other = {.thread = 2};
  for (duration_ns away_ns = 40 * MILLISECOND; away_ns > MILLISECOND;) {
    wall_ns += away_ns;
    stage.ledger.total_ns += away_ns / 2;
    other.settled_ns = stage.ledger.total_ns;
    ledger_occupy(&stage.ledger, &other, 0, wall_ns);
    duration_ns overtime_ns = call_overtime(&self, &call, 1);
    assert_near(overtime_ns, away_ns / 2.0);
    ck_assert_int_eq(stage.ledger.cores[0].settled_ns, other.settled_ns);
    away_ns = overtime_ns;
  }
}

START_TEST(a_wait_that_is_ended_in_its_overtime_pays_for_all_its_length) {
  start(0, false);
  struct call call = {&call, CALL_WAIT};
  call_begin(&self, &call);
  wall_ns += 4 * MILLISECOND;
  stage.ledger.total_ns += 2 * MILLISECOND;
  call.kind = CALL_SLEEP;
  assert_near(call_overtime(&self, &call, 1), 2 * MILLISECOND);
  call.kind = CALL_WAIT;
  instant_ns woken_ns = wall_ns += 200 * US;
  stage.ledger.total_ns += 100 * US;
  call_end(&self, &call);
  assert_near(wall_ns - woken_ns, 0);
}

START_TEST(work_is_cut_at_the_same_place_in_each_cycle_while_there_are_any) {
  start(0, false);
  stage.experiment.counts_work = true;
  for (int cycle = 0; cycle < 10; cycle++) {
    work_edges = 0;
    run_for(5 * MILLISECOND);
    make_call(CALL_WAKE, 0, 0);
    make_call(CALL_WAIT, 100 * US, 0);
    make_call(CALL_SLEEP, 20 * MILLISECOND, 0);
    ck_assert_int_eq(work_edges, cycle < 2 ? 3 + cycle : 1);
    ck_assert_uint_eq(last_cycles, cycle ? NEW_LEADER_CYCLES + cycle - 1 : 0);
  }
  run_for(SECOND);
  make_call(CALL_WAKE, 0, 0);
  ck_assert_int_eq(work_edges, 2);
  ck_assert_uint_eq(last_cycles, 0);
}

START_TEST(only_timeouts_that_differ_show_a_loop_that_keeps_to_the_clock) {
  start(0, false);
  for (int turn = 0; turn < 8; turn++) {
    run_for(20 * MILLISECOND);
    ck_assert(call_note_timeout(&self, (turn < 5 ? 10 : 9) * MILLISECOND));
    ck_assert_int_eq(self.pacing.paced_until_ns > wall_ns + 20 * MILLISECOND, turn >= 5);
  }
  ck_assert(!call_note_timeout(&self, 0));
}

START_TEST(a_slowdown_holds_up_only_the_thread_itself_and_counts_what_it_got) {
  start(30, true);
  run_for(1000 * US);
  assert_near(make_call(CALL_WAKE, 0, 0), 300 * US);
  assert_near(stage_credit_released(&stage.ledger, 1), 300 * US);
  ck_assert_int_eq(stage.ledger.total_ns, 0);
  assert_near(stage.ledger.cores[0].worked_ns[0], 1000 * US);
}

START_TEST(debts_end_with_the_experiment_and_with_the_conductor) {
  start(0, false);
  stage.experiment.forgiven_ns = stage.ledger.total_ns = 900 * US;
  assert_near(make_call(CALL_WAKE, 0, 0), 0);
  stage.ledger.total_ns += 900 * US;
  stage.experiment.expires_ns = wall_ns;
  assert_near(make_call(CALL_WAKE, 0, 0), 0);
}

UNIT_MAIN("timeline", running_earns_credit_and_counts_as_work,
          a_thread_pays_before_it_wakes_another_and_that_is_no_work,
          without_a_perf_page_waits_at_hot_sites_are_found_by_their_length,
          a_wait_pays_up_to_its_own_length, a_sleep_is_drawn_out_by_all_that_is_owed,
          a_sleep_earns_only_for_its_time_in_the_experiment,
          a_sleeper_in_debt_leaves_no_mark_on_its_core,
          a_wait_that_is_ended_in_its_overtime_pays_for_all_its_length,
          nor_does_one_that_waits_on_after_a_timeout,
          work_is_cut_at_the_same_place_in_each_cycle_while_there_are_any,
          only_timeouts_that_differ_show_a_loop_that_keeps_to_the_clock,
          a_slowdown_holds_up_only_the_thread_itself_and_counts_what_it_got,
          debts_end_with_the_experiment_and_with_the_conductor)
