#include "runtime/delay/timeline.h"

#include "runtime/base/arch.h"
#include "runtime/base/sites.h"
#include "runtime/delay/hit_cost.h"
#include "runtime/sampling/sampler.h"
#include "runtime/thread/hot_sites.h"

#include <sched.h>
#include <sys/resource.h>

/* No thread leaves the CPU and comes back in less. */
#define SHORTEST_ABSENCE (4 * MICROSECOND)
/* Shorter absences outside a wrapper are not worth a system call to explain. */
#define NOTABLE_ABSENCE (30 * MICROSECOND)
/* A sleep ends late, by up to about this much, so the end of a pause is spun. */
#define SLEEP_OVERSHOOT (200 * MICROSECOND)
#define LONGEST_SPIN (3 * MILLISECOND)
#define SHORTEST_SLEEP (20 * MICROSECOND)
#define LONGEST_SLEEP (20 * MILLISECOND)
/* A longer gap between two turns of a spin is a preemption, not a signal. */
#define SPIN_GAP (60 * MICROSECOND)
#define NEGLIGIBLE_DEBT 150
#define UNSEEN_WAIT_MEMORY (50 * MILLISECOND)
#define LONGEST_WAIT_CPU (100 * MICROSECOND)
enum { RATED_PERIODS = 4, WAITS_PER_CPU_READING = 64 };
/* One sample in a spin outweighs this many that are not. */
enum { SPIN_EVIDENCE = 6 };

static uint32_t current_core(void) { return (uint32_t)sched_getcpu() % STAGE_CORES; }

static void occupy_core(struct thread *thread) {
  ledger_occupy(&the_stage->ledger, &thread->ledger, current_core(), thread->timeline.seen_ns);
}

/* Reading the CPU clock can preempt us, so it comes before the wall clock. */
static void read_both_clocks(struct thread *thread) {
  struct timeline *timeline = &thread->timeline;
  const volatile struct perf_event_mmap_page *page = thread->sampler.page;
  timeline->anchor_cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
  timeline->switches = page ? page->lock : 0;
  timeline->anchor_ns = timeline->seen_ns = clock_now();
  timeline->in_hot_calls_ns = 0;
}

void timeline_start(struct thread *thread, struct thread_origin origin) {
  thread->ledger = (struct ledger){.settled_ns = origin.settled_ns,
                                   .thread = (uint32_t)thread->tid,
                                   .kind = thread->ledger.kind};
  thread->timeline.overshoot_ns = SLEEP_OVERSHOOT / 2;
  read_both_clocks(thread);
  /* Since it was born it has been waiting for a core. */
  duration_ns away_ns = ns_max(1, thread->timeline.seen_ns - origin.born_ns);
  timeline_settle(thread, (struct stretch){.away_ns = away_ns}, ABSENCE_PREEMPTED);
}

/* Without a perf page only the CPU clock shows an absence. Reading it can preempt the thread, which
 * in one that runs briefly is likely to be holding a lock. */
static duration_ns unexamined_time(const struct thread *thread) {
  if (thread->call > CALL_WAKE) return SHORTEST_ABSENCE;
  return thread->sampler.runs_briefly ? 8 * NOTABLE_ABSENCE : NOTABLE_ABSENCE;
}

struct stretch timeline_advance(struct thread *thread, bool exact) {
  struct timeline *timeline = &thread->timeline;
  instant_ns before_ns = timeline->seen_ns;
  if (!exact && !timeline_switched(thread)) {
    timeline->seen_ns = clock_now();
    duration_ns elapsed_ns = timeline->seen_ns - before_ns;
    /* It may have been preempted between the look at the page and the clock. */
    if (thread->sampler.page ? !timeline_switched(thread) : elapsed_ns < unexamined_time(thread))
      return (struct stretch){.ran_ns = elapsed_ns};
  }
  duration_ns lag_ns = timeline->anchor_ns - timeline->anchor_cpu_ns;
  duration_ns in_hot_calls_ns = timeline->in_hot_calls_ns;
  read_both_clocks(thread);
  duration_ns elapsed_ns = ns_max(0, timeline->seen_ns - before_ns);
  duration_ns away_ns = timeline->anchor_ns - timeline->anchor_cpu_ns - lag_ns;
  away_ns = away_ns < MICROSECOND ? 0 : ns_min(away_ns, elapsed_ns);
  return (struct stretch){elapsed_ns - away_ns, away_ns, in_hot_calls_ns};
}

struct stretch timeline_advance_over_wait(struct thread *thread) {
  struct timeline *timeline = &thread->timeline;
  if (!thread->sampler.runs_briefly || timeline->waits % WAITS_PER_CPU_READING == 0) {
    struct stretch stretch = timeline_advance(thread, false);
    /* The reading makes up for all the estimates before it, so it shows their error many times. */
    duration_ns error_ns = ns_min(stretch.ran_ns, LONGEST_WAIT_CPU) - timeline->wait_cpu_ns;
    if (stretch.away_ns) timeline->wait_cpu_ns += error_ns / WAITS_PER_CPU_READING;
    return stretch;
  }
  instant_ns before_ns = timeline->seen_ns;
  timeline->seen_ns = clock_now();
  duration_ns elapsed_ns = timeline->seen_ns - before_ns;
  duration_ns away_ns = ns_max(0, elapsed_ns - timeline->wait_cpu_ns);
  timeline->anchor_ns += away_ns;
  return (struct stretch){elapsed_ns - away_ns, away_ns};
}

bool timeline_blocked_by_itself(struct thread *thread) {
  struct timeline *timeline = &thread->timeline;
  struct rusage usage = {0};
  SYSTEM(SYS_getrusage, RUSAGE_THREAD, &usage);
  /* One wrapped wait can be two switches, so with any of those, a preemption explains it better. */
  bool blocked = usage.ru_nvcsw - timeline->voluntary > timeline->blocks &&
                 (!timeline->blocks || usage.ru_nivcsw == timeline->involuntary);
  timeline->voluntary = usage.ru_nvcsw;
  timeline->involuntary = usage.ru_nivcsw;
  timeline->blocks = 0;
  return blocked;
}

/* Debt from earlier experiments is void, and so is all debt once the conductor falls silent. */
static bool follow_experiment(struct thread *thread) {
  const struct stage_experiment *experiment = &the_stage->experiment;
  uint32_t number = atomic_load_explicit(&experiment->number, memory_order_acquire);
  if (UNLIKELY(number != thread->experiment)) {
    thread->experiment = number;
    hot_sites_forget(&thread->hot);
    thread->segment.earning_ns = thread->segment.earned_ns = thread->timeline.delay_ns = 0;
  }
  bool live = thread->timeline.seen_ns < LOAD(experiment->expires_ns);
  duration_ns floor_ns = live ? LOAD(experiment->forgiven_ns) : LOAD(the_stage->ledger.total_ns);
  thread->ledger.settled_ns = ns_max(thread->ledger.settled_ns, floor_ns);
  return live;
}

static void count_unreleased_credit(const struct thread *thread) {
  if (!hot_sites_thread_is_busy(&thread->hot))
    ledger_raise(&the_stage->ledger,
                 forecast_total(the_stage, thread->ledger.thread, thread->timeline.seen_ns));
}

static void come_back(struct thread *thread, struct stretch stretch, enum absence reason) {
  /* A wait also pays for what was earned during it, and is not yet in the total. */
  if (reason == ABSENCE_WAITED) count_unreleased_credit(thread);
  struct comeback comeback = {
      reason,         stretch.away_ns,        thread->timeline.seen_ns - stretch.ran_ns,
      current_core(), sampler_period(thread), stretch.ran_ns > 0};
  ledger_come_back(&the_stage->ledger, &thread->ledger, &comeback);
}

void timeline_earn(struct thread *thread, duration_ns credit_ns) {
  if (!credit_ns || thread->timeline.seen_ns >= LOAD(the_stage->experiment.expires_ns)) return;
  if (LOAD(the_stage->experiment.slows))
    thread->timeline.delay_ns += credit_ns;
  else
    ledger_credit(&the_stage->ledger, &thread->ledger, credit_ns);
}

void timeline_count_hold_up(struct thread *thread, duration_ns held_ns) {
  if (LOAD(the_stage->experiment.slows))
    ADD(the_stage->ledger.cores[thread->ledger.core].credit_ns, held_ns);
  else
    ledger_pay(&thread->ledger, held_ns);
}

void timeline_settle(struct thread *thread, struct stretch stretch, enum absence reason) {
  if (stretch.away_ns) come_back(thread, stretch, reason);
  stretch.ran_ns = hit_cost_discount(thread, stretch.ran_ns);
  follow_experiment(thread);
  ledger_work(&the_stage->ledger, &thread->ledger, stretch.ran_ns);
  timeline_earn(thread, segment_run(the_stage, &thread->segment, stretch.ran_ns));
  /* Until its debt is paid it still sleeps in virtual time, and must not seem to hold the core. */
  bool slept = (reason == ABSENCE_SLEPT && stretch.away_ns) || thread->timeline.timed_out;
  if (!slept || ledger_owed(&the_stage->ledger, &thread->ledger) <= NEGLIGIBLE_DEBT)
    occupy_core(thread);
}

void timeline_keep_timing(struct thread *thread) {
  if (!thread->sampler.page)
    thread->timeline.timing_until_ns = thread->timeline.seen_ns + UNSEEN_WAIT_MEMORY;
}

static bool hot_calls_may_explain(const struct thread *thread, struct stretch stretch) {
  if (thread->sampler.page || !hot_sites_any(&thread->hot)) return false;
  instant_ns began_ns = thread->timeline.seen_ns - stretch.ran_ns - stretch.away_ns;
  return began_ns >= thread->timeline.timing_until_ns || thread->in_hot_call ||
         stretch.away_ns <= stretch.in_hot_calls_ns;
}

static void note_unmarked_wait(struct thread *thread, struct stretch stretch) {
  if (hot_calls_may_explain(thread, stretch)) {
    timeline_keep_timing(thread);
    return;
  }
  thread->flags |= FLAG_UNSEEN_WAITS;
  thread->timeline.unseen_until_ns = thread->timeline.seen_ns + UNSEEN_WAIT_MEMORY;
}

void timeline_settle_unmarked(struct thread *thread, struct stretch stretch) {
  enum absence reason = ABSENCE_PREEMPTED;
  if (thread->call == CALL_SPIN || thread->call == CALL_POOL) {
    stretch = (struct stretch){.away_ns = stretch.ran_ns + stretch.away_ns};
    reason = ABSENCE_WAITED;
  } else if (thread->call == CALL_SLEEP) {
    reason = ABSENCE_SLEPT;
  } else if (thread->call > CALL_WAKE) {
    reason = ABSENCE_WAITED;
  } else if (stretch.away_ns > NOTABLE_ABSENCE && timeline_blocked_by_itself(thread)) {
    reason = ABSENCE_WAITED;
    note_unmarked_wait(thread, stretch);
  }
  timeline_settle(thread, stretch, reason);
}

duration_ns timeline_owed(struct thread *thread) {
  if (!follow_experiment(thread)) return 0;
  count_unreleased_credit(thread);
  return ledger_owed(&the_stage->ledger, &thread->ledger);
}

static void pause_by_sleeping(struct thread *thread, duration_ns length_ns) {
  instant_ns before_ns = thread->timeline.seen_ns;
  ledger_vacate(&the_stage->ledger, &thread->ledger);
  system_sleep(length_ns);
  read_both_clocks(thread);
  thread->timeline.blocks++;
  duration_ns slept_ns = thread->timeline.seen_ns - before_ns;
  /* Waking late is mostly waiting for a core, which would have happened anyway. */
  duration_ns late_ns = ns_min(slept_ns - length_ns, SLEEP_OVERSHOOT);
  ledger_pay(&thread->ledger, length_ns + late_ns);
  if (late_ns > 0) thread->timeline.overshoot_ns += (late_ns - thread->timeline.overshoot_ns) / 8;
  come_back(thread, (struct stretch){.away_ns = slept_ns}, ABSENCE_SLEPT);
}

static void pause_for_an_instant(struct thread *thread) {
  arch_spin_hint();
  instant_ns now = clock_now();
  if (now - thread->timeline.seen_ns < SPIN_GAP && !timeline_switched(thread)) {
    ledger_pay(&thread->ledger, now - thread->timeline.seen_ns);
    thread->timeline.seen_ns = now;
    return;
  }
  struct stretch stretch = timeline_advance(thread, true);
  ledger_pay(&thread->ledger, stretch.ran_ns);
  /* A pause needs no core, so time lost to the conductor or a hypervisor pays too. */
  if (stretch.away_ns)
    come_back(thread, (struct stretch){.away_ns = stretch.away_ns}, ABSENCE_WAITED);
}

duration_ns pause_longest(enum pause_style style) {
  if (style == PAUSE_BEFORE_WAIT) return 2 * MILLISECOND;
  return style == PAUSE_BRIEFLY ? LONGEST_SLEEP : 2 * SECOND;
}

void timeline_pay(struct thread *thread, enum pause_style style) {
  duration_ns owed_ns = timeline_owed(thread);
  if (LIKELY(owed_ns <= NEGLIGIBLE_DEBT)) {
    if (style == PAUSE_ASLEEP) occupy_core(thread);
    return;
  }
  forecast_withdraw(the_stage, thread->ledger.thread);
  instant_ns give_up_ns = thread->timeline.seen_ns + pause_longest(style);
  /* A sleeper's spin takes a core that is free in virtual time, so it is kept as short as can be.
   */
  bool asleep = style == PAUSE_ASLEEP;
  duration_ns overshoot_ns = asleep ? thread->timeline.overshoot_ns : SLEEP_OVERSHOOT;
  duration_ns longest_spin_ns = asleep ? overshoot_ns + SHORTEST_SLEEP : LONGEST_SPIN;
  thread->pausing = true;
  do {
    if (owed_ns > longest_spin_ns)
      pause_by_sleeping(
          thread, ns_min(owed_ns - overshoot_ns, ns_min(pause_longest(style), LONGEST_SLEEP)));
    else
      pause_for_an_instant(thread);
    if (!asleep) occupy_core(thread);
    owed_ns = timeline_owed(thread);
  } while (owed_ns > NEGLIGIBLE_DEBT && thread->timeline.seen_ns < give_up_ns && thread->active);
  thread->pausing = false;
  if (asleep) occupy_core(thread);
}

void timeline_count_spin(struct thread *thread, bool spinning) {
  struct timeline *timeline = &thread->timeline;
  timeline->spins = spinning ? (uint32_t)ns_min(timeline->spins + SPIN_EVIDENCE, 8 * SPIN_EVIDENCE)
                             : timeline->spins - !!timeline->spins;
  if (timeline->spins < 3 * SPIN_EVIDENCE) return;
  timeline->unseen_until_ns = timeline->seen_ns + UNSEEN_WAIT_MEMORY;
  thread->segment.rated_ns = 0;
}

void timeline_end_segment(struct thread *thread, const void *site) {
  struct timeline *timeline = &thread->timeline;
  if (!timeline->sampled && !thread->segment.earning_ns) return;
  uint64_t place = site_place(site);
  if (timeline->sampled) timeline->last_outcome = segment_ending(&thread->segment, place, 0);
  timeline->turn += timeline->sampled;
  timeline->sampled = false;
  timeline_earn(thread, segment_end(the_stage, &thread->segment, place));
}

void timeline_start_segment(struct thread *thread, const void *site, bool inside) {
  timeline_end_segment(thread, site);
  uint64_t place = stage_mix(site_place(site) << 1 | inside);
  uint64_t general = stage_mix(place + thread->ledger.kind);
  uint32_t name = hot_sites_thread_is_busy(&thread->hot) ? BUSY_SEGMENT : (uint32_t)place | 2;
  uintptr_t depth = thread->stack.high - thread->guard;
  /* A short thread has no past to learn from, but those born in its place before it do. */
  uint64_t identity =
      sampler_thread_is_young(thread) ? ~thread->birth.order : (uint32_t)thread->tid;
  /* Where waits go unseen, a segment's age says nothing about which line runs. */
  bool rated = thread->timeline.seen_ns >= thread->timeline.unseen_until_ns;
  duration_ns rated_ns = RATED_PERIODS * sampler_period(thread) * 1024 / 1000;
  thread->segment = (struct segment){
      .key = {(uint32_t)general, (uint32_t)stage_mix(general ^ identity << 32 ^ depth), name,
              thread->ledger.kind},
      .rated_ns = rated ? ns_min(rated_ns, part_end_ns(PART_AGES - 1)) : 0};
}

void timeline_forecast(struct thread *thread, duration_ns sleep_ns) {
  if (hot_sites_thread_is_busy(&thread->hot)) {
    forecast_withdraw(the_stage, thread->ledger.thread);
    return;
  }
  struct forecast forecast = {.thread = thread->ledger.thread,
                              .segment = thread->segment,
                              .asleep = sleep_ns > 0,
                              .settled_ns = thread->ledger.settled_ns,
                              .horizon_ns = sleep_ns > 0 ? sleep_ns : sampler_period(thread),
                              .since_ns = thread->timeline.seen_ns};
  forecast_publish(the_stage, &forecast);
}
