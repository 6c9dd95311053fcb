#include "runtime/sampling/sampler.h"

#include "runtime/sampling/perf_event.h"
#include "runtime/thread/memory.h"

#include <sys/resource.h>

/* The calling thread's CPU clocks as the tick counts them, which libc has no names for. */
enum { CLOCK_TICKED = -4, CLOCK_TICKED_USER = -3 };
/* With a smaller allowance than this, timers are the last resort. */
enum { AMPLE_ALLOWANCE = 1024 };
enum { MOST_YIELDS = 10000 };
#define SILENT_CONDUCTOR SECOND
/* A thread runs briefly if it runs for less than this between waits. */
#define BRIEF_RUN (60 * MICROSECOND)
/* Opening a perf event costs a tenth of this, so a thread has to last this long to get one. */
#define YOUNGEST_FOR_PERF (1500 * MICROSECOND)
/* A switch costs a perf event about one interrupt, so a thread must run for this many between two.
 */
enum { INTERRUPTS_PER_RUN = 8 };
#define STREAM_MEMORY SECOND
#define JUDGING_TIME (12 * MILLISECOND)

static duration_ns tick_ns = 4 * MILLISECOND;

void sampler_init_process(void) {
  struct timespec tick = {0};
  if (SYSTEM(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0)
    tick_ns = ns_clamp(ns_from_timespec(tick), MILLISECOND, 10 * MILLISECOND);
  perf_event_init_process();
}

void sampler_after_fork(void) {
  timer_after_fork();
  perf_event_after_fork();
}

static duration_ns read_clock(int clock) {
  struct timespec time = {0};
  SYSTEM(SYS_clock_gettime, clock, &time);
  return ns_from_timespec(time);
}

static bool try_to_claim(struct sampler *sampler) {
  return !atomic_exchange(&sampler->changing, true);
}

/* The holder may be the code that a handler of the program's interrupted, so in the end we go on.
 */
static void claim(struct sampler *sampler) {
  for (int i = 0; i < MOST_YIELDS && !try_to_claim(sampler); i++) SYSTEM(SYS_sched_yield);
}

static void release(struct sampler *sampler) {
  atomic_store_explicit(&sampler->changing, false, memory_order_release);
}

static bool start_timer(struct thread *thread, uint64_t allowance) {
  struct sampler *sampler = &thread->sampler;
  sampler->ticked_ns = read_clock(CLOCK_TICKED);
  sampler->ticked_user_ns = sampler->ticked_ns ? read_clock(CLOCK_TICKED_USER) : 0;
  return timer_start(sampler, thread->tid, EVERY_TICK, allowance);
}

static void start_event(struct thread *thread, enum stage_sampler kind) {
  struct sampler *sampler = &thread->sampler;
  /* No two threads share a period, so that none keeps step with the program's own loop. */
  duration_ns period_ns = ns_clamp(the_stage->settings.period_ns, 100 * MICROSECOND, SECOND);
  sampler->period_ns = period_ns + (duration_ns)(stage_mix((uint64_t)thread->timeline.seen_ns) %
                                                 (uint64_t)(period_ns / 16));
  sampler->perf_refused = !perf_event_open(sampler, thread->tid, kind == SAMPLER_PERF);
  sampler->last_cpu_ns = read_clock(cpu_clock_of(thread->tid));
}

/* Puts a thread on a perf event alone, if it can have one. Any thread may do that for it. */
static void do_without_timer(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  enum stage_sampler kind = LOAD(the_stage->experiment.sampler);
  sampler->perf_from_ns = 0;
  if (sampler->page || sampler->perf_refused || kind == SAMPLER_TIMER) return;
  uint64_t mask = system_block_all();
  start_event(thread, kind);
  system_set_mask(mask);
}

static void note_if_missed(const struct sampler *sampler) {
  if (!sampler->timer && !(sampler->page && sampler->sees_kernel)) note_trouble(TROUBLE_NO_TIMER);
}

static void start_sampling(struct thread *thread, uint64_t allowance) {
  struct sampler *sampler = &thread->sampler;
  sampler->perf_from_ns = thread->timeline.anchor_cpu_ns + YOUNGEST_FOR_PERF + tick_ns;
  if (allowance < AMPLE_ALLOWANCE) do_without_timer(thread);
  if (!sampler->page && !start_timer(thread, allowance)) do_without_timer(thread);
  note_if_missed(sampler);
}

void sampler_start(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  claim(sampler);
  if (!thread_rests(thread))
    start_sampling(thread, timer_allowance());
  else if (the_follower->watch_ns)
    timer_start(sampler, thread->tid, the_follower->watch_ns, timer_allowance());
  release(sampler);
}

void sampler_stop(struct thread *thread) {
  claim(&thread->sampler);
  timer_stop(&thread->sampler);
  perf_event_close(&thread->sampler);
  release(&thread->sampler);
}

void sampler_silence(struct thread *thread) {
  claim(&thread->sampler);
  timer_stop(&thread->sampler);
  perf_event_silence(&thread->sampler);
  release(&thread->sampler);
}

static bool give_up_timer(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  if (!sampler->timer) return false;
  claim(sampler);
  bool had_one = sampler->timer;
  timer_stop(sampler);
  if (had_one && !thread_rests(thread)) {
    do_without_timer(thread);
    note_if_missed(sampler);
  }
  release(sampler);
  return had_one;
}

bool sampler_give_up_a_timer(void) {
  if (!the_stage || SYSTEM(SYS_getpid) != the_pid) return false;
  uint64_t mask = system_block_all();
  bool gave = thread_memory_find(give_up_timer);
  system_set_mask(mask);
  /* A deleted timer's last signal still counts, until its thread has run and taken it. */
  static _Atomic instant_ns in_flight_until_ns;
  if (gave) STORE(in_flight_until_ns, clock_now() + SIGNAL_FLIGHT);
  if (gave || clock_now() > LOAD(in_flight_until_ns)) return gave;
  system_sleep(MILLISECOND);
  return true;
}

bool sampler_sent(const siginfo_t *info) { return timer_sent(info) || perf_event_sent(info); }

duration_ns sampler_period(const struct thread *thread) {
  return thread->sampler.page ? thread->sampler.period_ns : tick_ns;
}

static duration_ns weigh_tick(struct sampler *sampler, duration_ns cpu_ns,
                              struct stage_sample *sample) {
  duration_ns ticked_ns = read_clock(CLOCK_TICKED), user_ns = read_clock(CLOCK_TICKED_USER);
  duration_ns weight_ns = ticked_ns - sampler->ticked_ns;
  bool in_kernel = 2 * (user_ns - sampler->ticked_user_ns) < weight_ns;
  /* A tick is worth a whole one even if the host took some of it, or the clocks cannot be read. */
  weight_ns = ns_max(1, (weight_ns + tick_ns / 2) / tick_ns) * tick_ns;
  weight_ns -= ns_min(sampler->paused_ns, tick_ns);
  sampler->ticked_ns = ticked_ns;
  sampler->ticked_user_ns = user_ns;
  sampler->paused_ns = 0;
  sample->head.state = in_kernel ? STATE_KERNEL : STATE_USER;
  if (!sampler->page || cpu_ns < sampler->perf_from_ns) return weight_ns;
  if (!in_kernel || sampler->sees_kernel) return 0;
  /* Perf knows how much time went to the kernel, and ticks know where. */
  weight_ns = sampler->missed_ns;
  sampler->missed_ns = 0;
  return weight_ns;
}

static duration_ns weigh_perf(struct sampler *sampler, duration_ns cpu_ns,
                              struct stage_sample *sample) {
  duration_ns weight_ns = cpu_ns - ns_max(sampler->last_cpu_ns, sampler->perf_from_ns);
  sampler->last_cpu_ns = cpu_ns;
  sample->head.state = STATE_USER;
  if (!sampler->page) return 0;
  ADD(the_stage->status.perf_samples, 1);
  if (sampler->sees_kernel) {
    perf_event_read_kernel_frames(sampler, sample);
  } else if (weight_ns > sampler->period_ns * 5 / 4) {
    sampler->missed_ns += weight_ns - sampler->period_ns;
    weight_ns = sampler->period_ns;
  }
  return ns_max(weight_ns, 0);
}

duration_ns sampler_weigh(struct thread *thread, const siginfo_t *info, duration_ns cpu_ns,
                          struct stage_sample *sample) {
  sample->kernel_depth = 0;
  return timer_sent(info) ? weigh_tick(&thread->sampler, cpu_ns, sample)
                          : weigh_perf(&thread->sampler, cpu_ns, sample);
}

/* The kernel stops and restarts a perf event's timer at each switch, which in a virtual machine
 * can cost more than the switch. Ticks cost nothing extra. */
static void judge_switch_rate(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  duration_ns ran_ns = thread->timeline.anchor_cpu_ns - sampler->judged_cpu_ns;
  uint32_t waits = thread->timeline.waits - sampler->judged_waits;
  if (ran_ns < JUDGING_TIME && waits < JUDGING_TIME / BRIEF_RUN) return;
  sampler->runs_briefly = ran_ns < waits * BRIEF_RUN * (sampler->runs_briefly ? 2 : 1);
  /* Calls that come very often are not followed, so only the kernel knows of their waits. */
  struct rusage usage = {0};
  SYSTEM(SYS_getrusage, RUSAGE_THREAD, &usage);
  long switches = usage.ru_nvcsw - sampler->judged_switches;
  duration_ns shortest_run_ns =
      INTERRUPTS_PER_RUN * ns_clamp(LOAD(the_stage->experiment.interrupt_ns), 0, BRIEF_RUN);
  sampler->switches_often = 4 * ran_ns < switches * shortest_run_ns * (4 + sampler->switches_often);
  sampler->judged_switches = usage.ru_nvcsw;
  sampler->judged_cpu_ns = thread->timeline.anchor_cpu_ns;
  sampler->judged_waits = thread->timeline.waits;
}

static bool regain_timer(struct thread *thread) {
  uint64_t allowance = timer_allowance();
  return allowance >= AMPLE_ALLOWANCE && start_timer(thread, allowance);
}

static bool adapt(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  const struct stage_experiment *experiment = &the_stage->experiment;
  bool silent = thread->timeline.seen_ns - LOAD(experiment->expires_ns) > SILENT_CONDUCTOR;
  /* A perf event costs a busy server several times what its interrupts take. */
  bool streams =
      sampler->streamed_ns && thread->timeline.seen_ns - sampler->streamed_ns < STREAM_MEMORY;
  bool is_costly = streams || sampler->runs_briefly || sampler->switches_often;
  enum stage_sampler wanted = silent || is_costly ? SAMPLER_TIMER : LOAD(experiment->sampler);
  if (sampler->page && wanted == SAMPLER_TIMER) {
    if (!sampler->timer && !regain_timer(thread)) return false;
    perf_event_close(sampler);
    return true;
  }
  if (sampler->page && sampler->sees_kernel &&
      thread->timeline.anchor_cpu_ns >= sampler->perf_from_ns)
    timer_stop(sampler);
  if (sampler->page || sampler->perf_refused || wanted == SAMPLER_TIMER) return false;
  if (clock_read(CLOCK_THREAD_CPUTIME_ID) < sampler->perf_from_ns - tick_ns) return false;
  start_event(thread, wanted);
  return true;
}

bool sampler_adapt(struct thread *thread) {
  judge_switch_rate(thread);
  if (!try_to_claim(&thread->sampler)) return false;
  bool changed = adapt(thread);
  release(&thread->sampler);
  return changed;
}
