#include "conductor/experiment/experiment.h"

#include "analysis/predict/tuning.h"
#include "common/numbering.h"
#include "conductor/record/kinds.h"

/* Debt is void this long after the conductor's last sign of life. */
#define EXPIRY (500 * MILLISECOND)
#define LONGEST_TICK_WAIT (20 * MILLISECOND)
#define PATIENCE (300 * MILLISECOND)
#define SOONEST_CHECK (300 * MICROSECOND)
enum { FEWEST_FLOW_ENDS = 4, LONG_RUN_WINDOWS = 40 };

void experimenter_finish(struct experimenter *experimenter) {
  if (experimenter->groups) g_hash_table_unref(experimenter->groups);
}

void experiment_renew(struct experimenter *experimenter, instant_ns now) {
  _Atomic instant_ns *expires_ns = &experimenter->stage->experiment.expires_ns;
  if (now > LOAD(*expires_ns)) experimenter->flaws |= FLAW_PAUSES_OFF;
  STORE(*expires_ns, now + EXPIRY);
}

static duration_ns growth(duration_ns now_ns, duration_ns before_ns) {
  return ns_clamp((duration_ns)((uint64_t)now_ns - (uint64_t)before_ns), 0, 1000000 * SECOND);
}

static duration_ns credit_since_start(const struct experimenter *experimenter) {
  return growth(stage_credit_released(&experimenter->stage->ledger, experimenter->cores),
                experimenter->credit_before_ns);
}

static duration_ns pause_since_start(const struct experimenter *experimenter) {
  return growth(LOAD(experimenter->stage->ledger.total_ns), experimenter->total_before_ns);
}

/* One slow point must not starve the others, but gets its turn as the run grows long. */
static duration_ns longest_period(const struct experimenter *experimenter, instant_ns now) {
  duration_ns fastest_ns = INT64_MAX / 4;
  for (uint32_t i = 0; i < experimenter->points->count; i++)
    if (point_watch_is_active(&experimenter->points->points[i], now))
      fastest_ns = ns_min(fastest_ns, experimenter->points->points[i].period_ns);
  return ns_max(ns_max(3 * fastest_ns, 2 * experimenter->plan.window_ns),
                (now - experimenter->run_began_ns) / LONG_RUN_WINDOWS);
}

void experiment_begin(struct experimenter *experimenter, struct plan plan, instant_ns now) {
  struct stage *stage = experimenter->stage;
  struct stage_experiment *shared = &stage->experiment;
  experiment_renew(experimenter, now);
  experimenter->running = true;
  experimenter->plan = plan;
  experimenter->began_ns = now;
  experimenter->opens_ns = now + plan.settle_ns;
  experimenter->closes_ns = experimenter->opens_ns + plan.window_ns;
  experimenter->longest_period_ns = longest_period(experimenter, now);
  experimenter->total_before_ns = LOAD(stage->ledger.total_ns);
  experimenter->credit_before_ns = stage_credit_released(&stage->ledger, experimenter->cores);
  experimenter->lost_before_ns = kinds_lost_ns(experimenter->run);
  experimenter->worked_before_ns = kinds_worked_ns(experimenter->run);
  experimenter->dropped_before = experimenter->run->totals.dropped_samples;
  experimenter->flaws = experimenter->hindrances = 0;
  recorder_take_doubts(experimenter->recorder);
  /* A thread that was killed while it wrote a forecast leaves it locked. */
  STORE(stage->forecast.thread, 0);
  STORE(stage->forecast.sequence, (LOAD(stage->forecast.sequence) + 1) & ~1U);
  /* A thread that sends unseen learns of this experiment only at its next sample. */
  bool sends_unseen = LOAD(stage->status.last_send_ns) > now + SECOND;
  STORE(stage->status.last_send_ns, now + sends_unseen * LONGEST_TICK_WAIT);
  STORE(shared->forgiven_ns, experimenter->total_before_ns);
  STORE(shared->opens_ns, experimenter->opens_ns);
  STORE(shared->closes_ns, experimenter->closes_ns);
  STORE(shared->began_ns, now);
  STORE(shared->slows, plan.slows);
  STORE(shared->speedup, plan.slows ? MIN(plan.speedup, LARGEST_SLOWDOWN) : plan.speedup);
  atomic_store(&shared->number, ++experimenter->number);
}

static bool is_awaited(const struct experimenter *experimenter, uint32_t point) {
  const struct watched_point *watched = &experimenter->points->points[point];
  return point_watch_is_active(watched, experimenter->began_ns) &&
         watched->period_ns <= experimenter->longest_period_ns;
}

/* Counts points that were first visited during the experiment, too. */
static bool points_are_starved(const struct experimenter *experimenter, instant_ns now) {
  if (now < experimenter->closes_ns + experimenter->plan.window_ns) return false;
  for (uint32_t i = 0; i < experimenter->points->count; i++)
    if (point_watch_is_active(&experimenter->points->points[i], now)) return true;
  return false;
}

instant_ns experiment_next_check(struct experimenter *experimenter, instant_ns now) {
  instant_ns slot_ends_ns = experimenter->closes_ns + JOB_SETTLING / 2;
  if (experimenter->plan.slot) return now < slot_ends_ns ? slot_ends_ns : 0;
  bool any_point = experimenter->work.counting;
  bool work_closed = LOAD(experimenter->stage->work.closing.experiment) == experimenter->number;
  duration_ns awaited_ns = any_point && !work_closed ? MILLISECOND : 0;
  for (uint32_t i = 0; i < experimenter->points->count; i++) {
    if (!is_awaited(experimenter, i)) continue;
    any_point = true;
    if (LOAD(experimenter->stage->points[i].closing.experiment) != experimenter->number)
      awaited_ns = ns_max(awaited_ns, experimenter->points->points[i].period_ns);
  }
  /* Most windows have closed by then, and each needless look disturbs the program. */
  if (now < experimenter->closes_ns)
    return experimenter->closes_ns + (any_point ? awaited_ns + SOONEST_CHECK : 0);
  int64_t flow_ends = flow_recorder_ends(experimenter->recorder->flows, experimenter->number);
  if (flow_ends >= 0 && flow_ends < FEWEST_FLOW_ENDS && !points_are_starved(experimenter, now))
    awaited_ns = ns_max(awaited_ns, (now - experimenter->opens_ns) / (flow_ends + 4));
  if (!awaited_ns) return 0;
  /* Near 100%, virtual time can all but stop, and the visit may never come. */
  bool stalled = pause_since_start(experimenter) > (now - experimenter->began_ns) / 10 * 9;
  duration_ns late_ns = now - experimenter->closes_ns;
  if (late_ns > (stalled ? 0 : PATIENCE) + 6 * ns_min(awaited_ns, any_point ? awaited_ns : SECOND))
    return 0;
  return now + ns_max(ns_max(SOONEST_CHECK, late_ns / 4), awaited_ns / 4);
}

static uint32_t lasting_doubts(const struct stage_status *status) {
  uint64_t accepts = LOAD(status->accepts), connects = LOAD(status->connects);
  bool lopsided = accepts / 2 > connects || (accepts && !connects);
  return (LOAD(status->lasting_flags) & (DOUBT_PACED | DOUBT_IO_URING | DOUBT_UNSEEN_WAITS)) |
         (lopsided ? DOUBT_OUTSIDE : 0);
}

static uint32_t gather_doubts(struct experimenter *experimenter) {
  const struct stage *stage = experimenter->stage;
  uint32_t sampled = recorder_take_doubts(experimenter->recorder);
  uint32_t lasting = lasting_doubts(&stage->status);
  duration_ns lost_ns = kinds_lost_ns(experimenter->run) - experimenter->lost_before_ns;
  duration_ns worked_ns = kinds_worked_ns(experimenter->run) - experimenter->worked_before_ns;
  uint32_t load = (double)lost_ns > LOAD_SHARE * (double)worked_ns ? DOUBT_LOAD : 0;
  /* Any timer thread keeps to deadlines, and any program now and then waits unseen. */
  experimenter->hindrances |=
      (sampled & (DOUBT_SPINNING | DOUBT_OUTSIDE)) | (lasting & ~(uint32_t)DOUBT_PACED) | load;
  if (experimenter->run->totals.dropped_samples > experimenter->dropped_before + 1)
    experimenter->flaws |= FLAW_LOST_SAMPLES;
  /* These change the figures too, but slowdowns would be no cure. In a job, they are mostly the
   * doing of its other ranks. */
  bool is_slight =
      experimenter->neighbours.squeezed || (double)lost_ns > SLIGHT_LOAD_SHARE * (double)worked_ns;
  if (is_slight && !experimenter->plan.slot) load = DOUBT_LOAD;
  return sampled | lasting | load | experimenter->flaws;
}

static uint32_t number_group(struct experimenter *experimenter) {
  const struct plan *plan = &experimenter->plan;
  GArray *groups = experimenter->run->groups;
  if (!plan->speedup || plan->target != NO_INDEX) return 0;
  if (!experimenter->groups) experimenter->groups = names_new();
  g_autofree char *key = plan_key(NO_INDEX, &plan->group);
  uint32_t index = names_number(experimenter->groups, key, groups->len);
  if (index == groups->len) g_array_append_val(groups, plan->group);
  return index + 1;
}

static void append_experiment(struct experimenter *experimenter, uint32_t first_measurement) {
  struct run *run = experimenter->run;
  const struct plan *plan = &experimenter->plan;
  struct experiment experiment = {.target = plan->target,
                                  .speedup = plan->speedup,
                                  .start_ns = experimenter->began_ns - experimenter->run_began_ns,
                                  .doubts = gather_doubts(experimenter),
                                  .first_measurement = first_measurement,
                                  .measurement_count = run->measurements->len - first_measurement,
                                  .group_number = number_group(experimenter),
                                  .slows = plan->slows && plan->speedup,
                                  .slot = plan->slot,
                                  .credit_ns = plan->slot ? credit_since_start(experimenter) : 0};
  g_array_append_val(run->experiments, experiment);
}

static void stop_speedup(struct experimenter *experimenter) {
  experimenter->running = false;
  STORE(experimenter->stage->experiment.speedup, 0);
  STORE(experimenter->stage->experiment.forgiven_ns, LOAD(experimenter->stage->ledger.total_ns));
}

/* The share of the experiment's real time that the program lost, or -1 if it cannot be told. */
static double lost_share(struct experimenter *experimenter, const struct measurement *measurement) {
  double *bare_ns = &experimenter->bare_period_ns[MIN(measurement->point, STAGE_POINTS)];
  double period_ns = (double)measurement->wall_ns / (double)measurement->visits;
  if (experimenter->plan.speedup) return *bare_ns > 0 ? MAX(1 - *bare_ns / period_ns, -0.1) : -1;
  *bare_ns = *bare_ns > 0 ? (*bare_ns + period_ns) / 2 : period_ns;
  return 0;
}

static void count_slowdown(struct experimenter *experimenter, uint32_t first, instant_ns now) {
  double lost = -1, length_ns = (double)ns_max(now - experimenter->began_ns, 1);
  double pause_ns = (double)(experimenter->plan.slows ? credit_since_start(experimenter)
                                                      : pause_since_start(experimenter));
  for (uint32_t i = first; i < experimenter->run->measurements->len; i++) {
    double share =
        lost_share(experimenter, RUN_AT(experimenter->run, measurements, measurement, i));
    lost = MAX(lost, share);
  }
  double lost_ns = CLAMP(lost > -1 ? lost * length_ns : pause_ns, -pause_ns, pause_ns);
  experimenter->slowdown_ns += lost_ns;
  experimenter->lost_share = lost_ns / length_ns;
}

static void note_pacing(struct experimenter *experimenter, const struct stage_point *point) {
  if (point->opening.paced && point->closing.paced) experimenter->hindrances |= DOUBT_PACED;
}

static void measure_points(struct experimenter *experimenter) {
  struct measurement measurement;
  GArray *measurements = experimenter->run->measurements;
  if (experimenter->plan.slot) point_watch_close_early(experimenter->points, experimenter->number);
  for (uint32_t i = 0; i < experimenter->points->count; i++) {
    if (!is_awaited(experimenter, i) ||
        !point_watch_measure(experimenter->points, i, experimenter->number, &measurement))
      continue;
    g_array_append_val(measurements, measurement);
    const struct stage_point *point = &experimenter->stage->points[i];
    if (LOAD(point->kind) == STAGE_POINT_THROUGHPUT) note_pacing(experimenter, point);
  }
  if (!work_watch_measure(&experimenter->work, experimenter->points, experimenter->number,
                          &measurement))
    return;
  g_array_append_val(measurements, measurement);
  note_pacing(experimenter, &experimenter->stage->work);
}

/* One stall by a hypervisor can set a percentile for a whole run, and is no doing of the program's.
 */
static void look_at_cores(struct experimenter *experimenter, instant_ns now) {
  struct core_times times;
  core_times_read(&times);
  if (experimenter->stolen_ticks && times.stolen_ticks > experimenter->stolen_ticks)
    experimenter->flaws |= FLAW_STALLED;
  experimenter->stolen_ticks = times.stolen_ticks;
  struct demand demand = demand_of(&experimenter->recorder->history);
  duration_ns unseen_ns = LONGEST_TICK_WAIT / 2 + 2 * experimenter->period_ns;
  neighbours_squeeze(&experimenter->neighbours, &times, &experimenter->stage->ledger, &demand,
                     now - unseen_ns, now);
}

bool experiment_end(struct experimenter *experimenter, instant_ns now) {
  struct run *run = experimenter->run;
  uint32_t first = run->measurements->len;
  stop_speedup(experimenter);
  measure_points(experimenter);
  look_at_cores(experimenter, now);
  if (now > experimenter->opens_ns) {
    duration_ns wall_ns = now - experimenter->opens_ns;
    double credit_ns = (double)credit_since_start(experimenter) * (double)wall_ns /
                       (double)(now - experimenter->began_ns);
    flow_recorder_close_window(experimenter->recorder->flows, experimenter->number, wall_ns,
                               (duration_ns)credit_ns);
  }
  count_slowdown(experimenter, first, now);
  /* A rank with no point of its own still gave delays that the others felt. */
  if (run->measurements->len == first && !experimenter->plan.slot) return false;
  append_experiment(experimenter, first);
  return true;
}

void experiment_end_launch(struct experimenter *experimenter, uint32_t point, instant_ns now) {
  uint32_t first = experimenter->run->measurements->len;
  duration_ns wall_ns = ns_max(now - experimenter->began_ns, 1);
  struct measurement measurement = {point, 1, wall_ns - pause_since_start(experimenter), wall_ns,
                                    credit_since_start(experimenter)};
  experiment_abandon(experimenter);
  g_array_append_val(experimenter->run->measurements, measurement);
  RUN_AT(experimenter->run, points, point, point)->visits++;
  count_slowdown(experimenter, first, now);
  append_experiment(experimenter, first);
}

void experiment_abandon(struct experimenter *experimenter) {
  stop_speedup(experimenter);
  flow_recorder_discard_window(experimenter->recorder->flows, experimenter->number);
}
