#include "runtime/delay/calls.h"

#include "runtime/delay/slowdown.h"
#include "runtime/languages/python/gil.h"
#include "runtime/points/poll.h"
#include "runtime/sampling/samples.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SEND_RESOLUTION (20 * MICROSECOND)
#define BEAT_TOLERANCE (2 * MICROSECOND)
#define LONGEST_TURN (200 * MILLISECOND)
/* A loop that waits for timers in less of its turn than this is not held up by them. */
enum { TIMEOUTS_PER_TURN = 8, UNEVEN_TIMEOUTS = 64 };

static bool sends(enum call_kind kind) { return kind == CALL_SEND || kind == CALL_WRITE; }

static bool is_on_disk(uintptr_t descriptor) {
  struct stat status = {0};
  return SYSTEM(SYS_fstat, descriptor, &status) == 0 &&
         (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

static void note_send(struct thread *thread, const struct call *call, bool now_hot) {
  if (now_hot && (call->kind == CALL_SEND || !is_on_disk(call->object)))
    thread->sampler.streamed_ns = thread->timeline.seen_ns;
  /* A hot site goes on sending unseen, until the next experiment. */
  instant_ns until_ns = now_hot ? INT64_MAX / 2 : thread->timeline.seen_ns;
  if (until_ns - LOAD(the_stage->status.last_send_ns) > SEND_RESOLUTION)
    STORE(the_stage->status.last_send_ns, until_ns);
}

/* A signal meant to end the call must not be spent on a long pause before it. */
static enum pause_style pause_before(const struct call *call) {
  bool idles = call->idles || call->kind == CALL_RECEIVE || call->kind == CALL_READ ||
               call->kind == CALL_SLEEP || call->kind == CALL_PACED_SLEEP;
  return idles ? PAUSE_BEFORE_WAIT : PAUSE_RUNNING;
}

static void finish_segment(struct thread *thread, const void *site, enum pause_style style) {
  timeline_settle_unmarked(thread, timeline_advance(thread, false));
  thread->call = CALL_NONE;
  thread->timeline.timed_out = false;
  timeline_end_segment(thread, site);
  slowdown_pay(thread, style);
  points_poll(thread);
  timeline_pay(thread, style);
}

void call_begin(struct thread *thread, const struct call *call) {
  int saved_errno = errno;
  thread_enter(thread);
  finish_segment(thread, call->site, pause_before(call));
  if (call->kind == CALL_WAIT && hot_sites_has(&thread->hot, call->site))
    thread->flags |= FLAG_CONTENTION;
  bool now_hot = hot_sites_count(&thread->hot, call->site, thread->timeline.seen_ns);
  if (sends(call->kind)) note_send(thread, call, now_hot);
  if (sends(call->kind) || call->kind == CALL_WAKE) thread->flags |= FLAG_WOKE;
  if (thread->visits_pending && !hot_sites_thread_is_busy(&thread->hot) && call->kind != CALL_WAKE)
    points_flush(thread);
  timeline_start_segment(thread, call->site, true);
  if (call->kind == CALL_SLEEP && call->limit_ns > 0)
    timeline_forecast(thread, call->limit_ns);
  else
    forecast_withdraw(the_stage, thread->ledger.thread);
  if (call->kind != CALL_WAKE && call->kind != CALL_SPIN)
    ledger_vacate(&the_stage->ledger, &thread->ledger);
  thread->call = call->kind;
  thread->call_frame = (uintptr_t)call;
  thread_leave(thread);
  errno = saved_errno;
}

static enum absence explain_absence(struct thread *thread, const struct call *call,
                                    duration_ns away_ns) {
  if (!away_ns || call->kind == CALL_WAKE) return ABSENCE_PREEMPTED;
  if (call->kind == CALL_SLEEP) return ABSENCE_SLEPT;
  if ((call->kind == CALL_READ || call->kind == CALL_WRITE) && away_ns > NOTABLE_WAIT &&
      is_on_disk(call->object))
    return timeline_blocked_by_itself(thread) ? ABSENCE_SLEPT : ABSENCE_PREEMPTED;
  return ABSENCE_WAITED;
}

/* If nobody in the run sent anything during a wait for input, the input came from elsewhere. */
static void look_for_outsiders(struct thread *thread, const struct call *call,
                               duration_ns away_ns) {
  instant_ns began_ns = thread->timeline.seen_ns - away_ns;
  if ((call->kind == CALL_RECEIVE || call->kind == CALL_READ) && away_ns > 5 * NOTABLE_WAIT &&
      LOAD(the_stage->status.last_send_ns) < began_ns)
    thread->flags |= FLAG_OUTSIDE;
}

/* Returns why the thread was away, if it was. */
static enum absence settle_call(struct thread *thread, const struct call *call) {
  bool only_waits = thread->call == CALL_WAIT && call->kind == CALL_WAIT;
  struct stretch stretch =
      only_waits ? timeline_advance_over_wait(thread) : timeline_advance(thread, !thread->call);
  duration_ns off_cpu_ns = stretch.away_ns;
  if (thread->call == CALL_SPIN || thread->call == CALL_POOL)
    stretch = (struct stretch){.away_ns = stretch.ran_ns + stretch.away_ns};
  enum absence reason = explain_absence(thread, call, stretch.away_ns);
  if (thread->timeline.overtime && reason == ABSENCE_SLEPT) reason = ABSENCE_WAITED;
  if (thread->timeline.overtime) slowdown_count(thread, stretch.away_ns);
  thread->timeline.overtime = false;
  timeline_settle(thread, stretch, reason);
  if (reason == ABSENCE_PREEMPTED || !off_cpu_ns) return reason;

  thread->timeline.blocks++;
  thread->timeline.waits++;
  thread->timeline.away_ns += off_cpu_ns;
  if (!thread->call) {
    timeline_keep_timing(thread);
    timeline_start_segment(thread, call->site, true);
  }
  bool for_gil = python_is_gil(call->object);
  uintptr_t lock = call->kind == CALL_WAIT || for_gil ? call->object : 0;
  if (reason == ABSENCE_WAITED || for_gil) {
    look_for_outsiders(thread, call, off_cpu_ns);
    samples_add_absence(thread, STATE_WAIT, off_cpu_ns, call->function, lock);
    return reason;
  }
  /* Waking late is no part of the sleep that its line asked for. */
  duration_ns slept_ns = call->limit_ns > 0 ? ns_min(off_cpu_ns, call->limit_ns) : off_cpu_ns;
  duration_ns in_experiment_ns =
      ns_clamp(thread->timeline.seen_ns - LOAD(the_stage->experiment.began_ns), 0, slept_ns);
  timeline_earn(thread, credit_for_part(the_stage, thread->segment.key, PART_ASLEEP,
                                        ns_min(in_experiment_ns, 2 * SECOND)));
  samples_add_absence(thread, STATE_SLEEP, slept_ns, call->function, lock);
  return reason;
}

/* A wait that is ended in its overtime never timed out in virtual time, so all of it pays. */
static void take_back_timeout(struct thread *thread) {
  ledger_pay(&thread->ledger, ns_clamp(timeline_owed(thread), 0, thread->timeline.away_ns));
}

void call_end(struct thread *thread, const struct call *call) {
  if (!thread->active || thread->guard) return;
  int saved_errno = errno;
  thread_enter(thread);
  if (thread->timeline.overtime && call->kind != CALL_SLEEP) take_back_timeout(thread);
  thread->timeline.timed_out &= call->kind == CALL_SLEEP;
  bool slept = settle_call(thread, call) == ABSENCE_SLEPT || thread->timeline.timed_out;
  thread->call = CALL_NONE;
  thread->timeline.timed_out = false;
  enum pause_style style = slept ? PAUSE_ASLEEP : PAUSE_RUNNING;
  timeline_end_segment(thread, call->site);
  slowdown_pay(thread, style);
  timeline_pay(thread, style);
  if (LOAD(the_stage->experiment.counts_work)) work_after_wait(thread, call->site);
  thread->timeline.away_ns = 0;
  timeline_start_segment(thread, call->site, false);
  timeline_forecast(thread, 0);
  thread_leave(thread);
  errno = saved_errno;
}

duration_ns call_overtime(struct thread *thread, const struct call *call,
                          duration_ns granularity_ns) {
  if (!thread || !thread->active || thread->guard || !thread->call) return 0;
  int saved_errno = errno;
  thread_enter(thread);
  thread->timeline.timed_out = true;
  settle_call(thread, call);
  duration_ns overtime_ns =
      ns_min(ns_max(timeline_owed(thread), 0) + thread->timeline.delay_ns, SECOND);
  overtime_ns = overtime_ns < granularity_ns ? 0 : overtime_ns - overtime_ns % granularity_ns;
  thread->timeline.overtime = overtime_ns > 0;
  if (overtime_ns) ledger_vacate(&the_stage->ledger, &thread->ledger);
  thread_leave(thread);
  errno = saved_errno;
  return overtime_ns;
}

void call_pass_guarded(struct thread *thread, const void *site) {
  finish_segment(thread, site, PAUSE_RUNNING);
  hot_sites_count(&thread->hot, site, thread->timeline.seen_ns);
  timeline_start_segment(thread, site, false);
  timeline_forecast(thread, 0);
}

void call_pass(struct thread *thread, const void *site) {
  int saved_errno = errno;
  thread_enter(thread);
  call_pass_guarded(thread, site);
  thread_leave(thread);
  errno = saved_errno;
}

enum call_kind call_classify_sleep(struct thread *thread, duration_ns length_ns, bool absolute) {
  struct pacing *pacing = &thread->pacing;
  instant_ns deadline_ns = clock_now() + length_ns;
  duration_ns step_ns = deadline_ns - pacing->deadline_ns;
  /* Equal sleeps after equal work keep a beat too, but only by chance. */
  bool steady = llabs(step_ns - pacing->step_ns) < BEAT_TOLERANCE &&
                llabs(length_ns - pacing->length_ns) > BEAT_TOLERANCE;
  pacing->beats =
      steady ? (uint32_t)ns_min(pacing->beats + 2, 16) : pacing->beats - !!pacing->beats;
  pacing->deadline_ns = deadline_ns;
  pacing->step_ns = step_ns;
  pacing->length_ns = length_ns;
  bool paced = pacing->beats >= 6 && length_ns > 0;
  if (absolute || paced) thread->flags |= FLAG_PACED;
  if (paced) pacing->paced_until_ns = deadline_ns + step_ns;
  return paced ? CALL_PACED_SLEEP : CALL_SLEEP;
}

/* An event loop works its timeouts out from the real clock, so they differ from turn to turn. */
bool call_note_timeout(struct thread *thread, duration_ns timeout_ns) {
  if (!thread || !thread->active || timeout_ns <= 0) return timeout_ns > 0;
  struct pacing *pacing = &thread->pacing;
  instant_ns now = clock_now();
  bool differs = pacing->timeout_ns && timeout_ns != pacing->timeout_ns;
  pacing->uneven = differs ? UNEVEN_TIMEOUTS : pacing->uneven - !!pacing->uneven;
  duration_ns turn_ns = now - pacing->expired_ns;
  if (pacing->uneven && turn_ns < LONGEST_TURN && turn_ns / TIMEOUTS_PER_TURN < timeout_ns)
    pacing->paced_until_ns = now + 2 * turn_ns;
  pacing->timeout_ns = timeout_ns;
  pacing->expired_ns = now;
  return true;
}
