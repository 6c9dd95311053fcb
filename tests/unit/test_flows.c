/* What the macros do, from the runtime through the recorder to the report. */
#include "builder.h"
#include "flow_rig.h"
#include "unit.h"

static struct rig rig;

START_TEST(an_unused_stage_records_nothing) {
  rig_init(&rig);
  flow_recorder_finish(rig.recorder);
  ck_assert_int_eq(flow_recorder_ends(rig.recorder, 1), -1);
  ck_assert_uint_eq(flow_recorder_close_window(rig.recorder, 1, SECOND, 0), 0);
  ck_assert_uint_eq(flow_recorder_step(rig.recorder, 0), NO_INDEX);
  ck_assert_ptr_null(rig.run->flows);
  rig_finish(&rig);
}

START_TEST(a_chain_splits_into_waiting_and_running) {
  rig_init(&rig);
  rig_request(&rig, 1000, 0);
  flow_recorder_update(rig.recorder);
  rig_request(&rig, 2000, 10);
  const struct flow_summary *flow = rig_summary(&rig);
  assert_chain(flow, "(begin) 0+10 >parse*2;parse 30+60 >query*2;query 0+30 >reply*2;"
                     "reply 66+14 >end*2;");
  ck_assert_int_eq(flow->latency.total_ns, 210);
  ck_assert_double_eq_tol(step_named(flow, "parse")->running_share, 100.0 * 60 / 210, 1e-9);
  ck_assert_double_lt(flow->latency.p50_ns, 0);
  ck_assert_uint_eq(rig.report->warnings->len, 0);
  rig_finish(&rig);
}

START_TEST(branches_follow_the_step_that_queued_them) {
  rig_init(&rig);
  uint64_t flow = flow_begin_at(at(&rig, 0, 0), "request");
  for (int i = 0; i < 3; i++) flow_suspend_at(at(&rig, 0, 10), flow);
  for (int i = 0; i < 3; i++) { /* one worker takes them in turn */
    flow_step_at(at(&rig, 1, 20 + 10 * i), flow, i ? "shard" : "index");
    flow_suspend_at(at(&rig, 1, 29 + 10 * i), flow);
  }
  flow_step_at(at(&rig, 0, 55), flow, "join");
  flow_end_at(at(&rig, 0, 60), flow);
  assert_chain(rig_summary(&rig),
               "(begin) 0+10 >shard*2 >index*1;shard 50+18 >join*1;join 6+5 >end*1;index 10+9;");
  rig_finish(&rig);
}

START_TEST(a_step_may_start_before_its_waker_suspends) {
  rig_init(&rig);
  uint64_t flow = flow_begin_at(at(&rig, 0, 0), "request");
  flow_step_at(at(&rig, 0, 1), flow, "parse");
  flow_step_at(at(&rig, 1, 10), flow, "serve");
  flow_suspend_at(at(&rig, 0, 12), flow);
  flow_end_at(at(&rig, 1, 30), flow);
  assert_chain(rig_summary(&rig), "(begin) 0+1 >parse*1;parse 0+11 >serve*1;serve 0+20 >end*1;");
  rig_finish(&rig);
}

START_TEST(turning_to_another_flow_stops_the_step) {
  rig_init(&rig);
  uint64_t first = flow_begin_at(at(&rig, 0, 0), "request");
  uint64_t second = flow_begin_at(at(&rig, 0, 3), "request");
  flow_step_at(at(&rig, 0, 7), first, "serve");
  flow_end_at(at(&rig, 0, 8), second);
  ck_assert_uint_ne(flow_current_step(&rig.threads[0]), 0);
  flow_end_at(at(&rig, 0, 9), first);
  ck_assert_uint_eq(flow_current_step(&rig.threads[0]), 0);
  assert_chain(rig_summary(&rig), "(begin) 0+7 >end*1 >serve*1;serve 4+2 >end*1;");
  rig_finish(&rig);
}

START_TEST(misuse_is_counted_even_once_the_slot_is_reused) {
  rig_init(&rig);
  uint64_t ended = flow_begin_at(at(&rig, 0, 0), "request");
  flow_end_at(at(&rig, 0, 10), ended);
  ck_assert_uint_ne(flow_begin_at(at(&rig, 0, 20), "request"), ended);
  flow_end_at(at(&rig, 1, 30), ended);
  flow_step_at(at(&rig, 1, 40), ended, "log");
  const struct flow_summary *flow = rig_summary(&rig);
  ck_assert_int_eq(flow->ends, 1);
  ck_assert_int_eq(flow->never_ended, 1);
  ck_assert_int_eq(flow->ended_twice, 1);
  ck_assert_int_eq(step_named(flow, "log")->after_end, 1);
  ck_assert_uint_eq(rig.report->warnings->len, 3);
  rig_finish(&rig);
}

START_TEST(made_up_tokens_change_nothing) {
  rig_init(&rig);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  rig_request(&rig, 0, 0);
  for (int i = 0; i < 2000; i++) {
    uint64_t token =
        i < 100 ? (uint64_t)i : (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    flow_step_at(at(&rig, 2, 200), token, "ghost");
    flow_suspend_at(at(&rig, 2, 200), token);
    flow_end_at(at(&rig, 2, 200), token);
  }
  ck_assert_uint_eq(rig_summary(&rig)->steps->len, 4);
  ck_assert_uint_eq(rig.report->warnings->len, 0);
  rig_finish(&rig);
}

START_TEST(a_full_table_drops_new_flows_then_forgotten_ones) {
  rig_init(&rig);
  enum { COUNT = 2 * STAGE_FLOW_SLOTS };
  g_autofree uint64_t *tokens = g_new(uint64_t, COUNT);
  int followed = 0;
  for (int i = 0; i < COUNT; i++) {
    tokens[i] = flow_begin_at(at(&rig, 0, i), "request");
    followed += tokens[i] != 0;
    if (i == STAGE_FLOW_SLOTS / 3) ck_assert_int_eq(followed, i + 1);
  }
  ck_assert_int_eq(rig_summary(&rig)->dropped, COUNT - followed);
  int fresh = 0;
  for (int i = 0; i < 100; i++) fresh += flow_begin_at(at(&rig, 0, 60 * SECOND), "request") != 0;
  ck_assert_int_gt(fresh, 95);
  for (int i = 0; i < COUNT; i++) flow_end_at(at(&rig, 0, 61 * SECOND), tokens[i]);
  const struct flow_summary *flow = rig_summary(&rig);
  ck_assert_int_eq(flow->ended_twice, 0);
  ck_assert_int_eq(flow->never_ended, fresh);
  rig_finish(&rig);
}

START_TEST(names_beyond_the_limit_are_counted) {
  rig_init(&rig);
  char name[200];
  uint64_t flow = flow_begin_at(at(&rig, 0, 0), NULL);
  for (int i = 0; i < STAGE_STEPS - STAGE_FLOWS + 5; i++) {
    g_snprintf(name, sizeof name, "%-150d\xff", i);
    flow_step_at(at(&rig, 0, i), flow, name);
    if (i < STAGE_FLOWS + 1) flow_begin_at(at(&rig, 1, i), name);
  }
  rig_summary(&rig);
  ck_assert_uint_eq(rig.run->flows->steps->len, STAGE_STEPS);
  ck_assert_int_eq(rig.run->flows->unnamed, 5 + 2);
  rig_finish(&rig);
}

START_TEST(a_flow_counts_in_the_window_of_its_end) {
  rig_init(&rig);
  uint64_t early = flow_begin_at(at(&rig, 2, 0), "request");
  rig_request(&rig, 0, 0);
  rig.window = 5;
  flow_end_at(at(&rig, 2, 300), early);
  rig_request(&rig, 1000, 20);
  ck_assert_int_eq(flow_recorder_ends(rig.recorder, 5), 2);
  ck_assert_uint_eq(flow_recorder_close_window(rig.recorder, 5, SECOND, 7), 1);
  const struct measurement *measurement = RUN_AT(rig.run, measurements, measurement, 0);
  ck_assert_int_eq(measurement->visits, 2);
  ck_assert_int_eq(measurement->cost_ns, 420);
  ck_assert_int_eq(measurement->credit_ns, 7);
  ck_assert_int_eq(measurement->latencies->count, 2);
  rig_request(&rig, 2000, 0); /* a straggler, which must not turn up in window 9 */
  for (uint32_t window = 6; window <= 9; window++) {
    ck_assert_int_eq(flow_recorder_ends(rig.recorder, window), 0);
    ck_assert_uint_eq(flow_recorder_close_window(rig.recorder, window, SECOND, 0), 0);
  }
  ck_assert_int_eq(flow_recorder_ends(rig.recorder, 10), -1);
  rig_finish(&rig);
}

START_TEST(a_rare_flow_holds_no_window_open_for_a_busy_one) {
  rig_init(&rig);
  uint64_t rare = flow_begin_at(at(&rig, 2, 0), "start-up");
  flow_end_at(at(&rig, 2, 1), rare);
  rig.window = 1;
  for (instant_ns i = 0; i < 16; i++) {
    ck_assert_int_eq(flow_recorder_ends(rig.recorder, 1), 0);
    rig_request(&rig, 1000 * i, 0);
  }
  ck_assert_int_eq(flow_recorder_ends(rig.recorder, 1), 16);
  rig_finish(&rig);
}

START_TEST(the_slowest_are_kept_step_by_step) {
  rig_init(&rig);
  for (int i = 0; i < 1000; i++) rig_request(&rig, i * MILLISECOND, i * 37 % 1000);
  const struct flow_summary *flow = rig_summary(&rig);
  ck_assert_uint_eq(flow->slowest->len, STAGE_SLOW_FLOWS);
  for (guint i = 0; i < STAGE_SLOW_FLOWS; i++) {
    const struct slow_flow *slow = g_array_index(flow->slowest, struct slow_flow_entry, i).flow;
    ck_assert_int_eq(slow->latency_ns, 100 + 999 - i);
    ck_assert_uint_eq(slow->span_count, 4);
    ck_assert_str_eq(flow_span_name(rig.run, &slow->spans[2]), "query");
    ck_assert_int_eq(slow->spans[2].running_ns, 10 + 999 - i);
    ck_assert_int_eq(slow->spans[2].tid, 11);
    ck_assert_int_eq(slow->spans[3].waiting_ns, 33);
  }
  rig_finish(&rig);
}

START_TEST(a_long_flow_keeps_its_counts_but_not_its_whole_trail) {
  rig_init(&rig);
  uint64_t flow = flow_begin_at(at(&rig, 0, 0), "request");
  for (int i = 1; i <= 40; i++) flow_step_at(at(&rig, 0, i), flow, "chunk");
  flow_end_at(at(&rig, 0, 41), flow);
  assert_chain(rig_summary(&rig), "(begin) 0+1 >chunk*1;chunk 0+40 >chunk*39 >end*1;");
  ck_assert_uint_eq(FLOWS_AT(rig.run->flows, slowest, slow_flow, 0)->omitted_spans,
                    41 - FLOW_SPANS);
  rig_finish(&rig);
}

static void add_step_samples(const char *frames, int64_t count) {
  uint32_t sample = add_samples(rig.run, frames, SAMPLE_USER, count);
  RUN_AT(rig.run, samples, sample, sample)->step =
      flow_recorder_step(rig.recorder, flow_current_step(&rig.threads[0]));
}

START_TEST(samples_fall_to_the_innermost_line_of_their_step) {
  rig_init(&rig);
  uint64_t flow = flow_begin_at(at(&rig, 0, 0), "request");
  flow_step_at(at(&rig, 0, 1), flow, "parse");
  add_step_samples("main@app.c:3;scan@app.c:9", 1);
  add_step_samples("main@app.c:3;copy@app.c:20;memcpy", 3);
  flow_suspend_at(at(&rig, 0, 2), flow);
  add_step_samples("main@app.c:4", 5);
  const GArray *lines = step_named(rig_summary(&rig), "parse")->lines;
  ck_assert_uint_eq(lines->len, 2);
  ck_assert_uint_eq(g_array_index(lines, struct step_line, 0).line, 20);
  ck_assert_double_eq(g_array_index(lines, struct step_line, 0).share, 75);
  rig_finish(&rig);
}

/* Enough laps to earn a private lane, and more racers than there are such lanes. */
enum { RACERS = STAGE_PRIVATE_LANES + 1, LAPS = 40000 };

static void *race(void *unused) {
  struct thread_flow thread = {0};
  struct mark now = {.window = 1, .flow = &thread, .flows = rig.stage}; /* all on one CPU's lane */
  for (int lap = 0; lap < LAPS; lap++) {
    uint64_t flow = flow_begin_at(&now, "request");
    flow_step_at(&now, flow, "serve");
    now.virtual_ns += lap % 2 ? 1 : 3;
    flow_end_at(&now, flow);
  }
  return unused;
}

START_TEST(racing_threads_lose_no_count) {
  rig_init(&rig);
  GThread *racers[RACERS];
  for (int i = 0; i < RACERS; i++) racers[i] = g_thread_new(NULL, race, NULL);
  for (int i = 0; i < 50; i++) flow_recorder_update(rig.recorder);
  for (int i = 0; i < RACERS; i++) g_thread_join(racers[i]);
  assert_chain(rig_summary(&rig), "(begin) 0+0 >serve*200000;serve 0+400000 >end*200000;");
  ck_assert_int_eq(flow_recorder_ends(rig.recorder, 1), RACERS * LAPS);
  ck_assert_int_eq(RUN_AT(rig.run, points, point, 0)->visits, RACERS * LAPS);
  rig_finish(&rig);
}

START_TEST(a_process_that_dies_in_a_lane_stops_nobody) {
  rig_init(&rig);
  rig.stage->lanes[0].taken = rig.stage->lanes[1].taken = 1;
  rig_request(&rig, 0, 0);
  ck_assert_int_eq(rig_summary(&rig)->latency.total_ns, 100);
  rig_finish(&rig);
}

UNIT_MAIN("flows", an_unused_stage_records_nothing, a_chain_splits_into_waiting_and_running,
          branches_follow_the_step_that_queued_them, a_step_may_start_before_its_waker_suspends,
          turning_to_another_flow_stops_the_step, misuse_is_counted_even_once_the_slot_is_reused,
          made_up_tokens_change_nothing, a_full_table_drops_new_flows_then_forgotten_ones,
          names_beyond_the_limit_are_counted, a_flow_counts_in_the_window_of_its_end,
          a_rare_flow_holds_no_window_open_for_a_busy_one, the_slowest_are_kept_step_by_step,
          a_long_flow_keeps_its_counts_but_not_its_whole_trail,
          samples_fall_to_the_innermost_line_of_their_step, racing_threads_lose_no_count,
          a_process_that_dies_in_a_lane_stops_nobody)
