/* Turns the real clocks into a thread's virtual time: finds out how the time since it was last seen
 * was spent, releases credit, and pauses. Safe in a signal handler. Needs the thread's guard up. */
#pragma once

#include "runtime/thread/thread.h"

/* Waiting for a disk takes longer than this, and so does waiting for another machine. */
#define NOTABLE_WAIT (20 * MICROSECOND)

/* A stretch of a thread's time. */
struct stretch {
  duration_ns ran_ns, away_ns;
  duration_ns in_hot_calls_ns; /* as far as they were timed */
};

/* What a thread that is started now inherits. `parent` may be NULL. */
static inline struct thread_origin timeline_origin(const struct thread *parent) {
  return (struct thread_origin){
      parent ? parent->ledger.settled_ns : LOAD(the_stage->ledger.total_ns), clock_now()};
}

void timeline_start(struct thread *thread, struct thread_origin origin);

/* Whether the thread has been off the CPU since it was last seen. Costs one load, and says false
 * where only a clock could tell. */
static inline bool timeline_switched(const struct thread *thread) {
  const volatile struct perf_event_mmap_page *page = thread->sampler.page;
  return page && page->lock != thread->timeline.switches;
}

/* Without a perf page, only its length shows that a call at a hot site waited. Timing costs two
 * looks at the clock, so it is done only in a thread that has lately waited. */
static inline void timeline_time_hot_call(struct thread *thread) {
  struct timeline *timeline = &thread->timeline;
  if (timeline->seen_ns < timeline->timing_until_ns) timeline->hot_call_ns = clock_now();
}

/* Ends that timing, if there is any. Returns whether the call took long enough to be a wait. */
static inline bool timeline_hot_call_was_long(struct thread *thread) {
  struct timeline *timeline = &thread->timeline;
  if (!timeline->hot_call_ns) return false;
  duration_ns took_ns = clock_now() - timeline->hot_call_ns;
  timeline->hot_call_ns = 0;
  timeline->in_hot_calls_ns += took_ns;
  return took_ns > NOTABLE_WAIT;
}

/* In a call at a hot site: whether its end will look into the time that it took. */
static inline bool timeline_may_have_left(const struct thread *thread) {
  instant_ns began_ns = thread->timeline.hot_call_ns;
  return began_ns ? clock_now() - began_ns > NOTABLE_WAIT : timeline_switched(thread);
}

/* A call at a hot site waited, or may have. */
void timeline_keep_timing(struct thread *thread);

/* Reads the clocks; the CPU clock only if it must, or if `exact`. The caller then settles. */
struct stretch timeline_advance(struct thread *thread, bool exact);

/* The same, at the end of a wait. For a thread that runs briefly it mostly estimates the CPU time.
 */
struct stretch timeline_advance_over_wait(struct thread *thread);

/* Tells a wait that no wrapper saw from a preemption. Makes a system call. */
bool timeline_blocked_by_itself(struct thread *thread);

/* Enters a stretch in the ledger, and releases the credit for its running time. */
void timeline_settle(struct thread *thread, struct stretch stretch, enum absence reason);

/* Releases credit or, in a real slowdown, owes that much delay. */
void timeline_earn(struct thread *thread, duration_ns credit_ns);

/* Counts time that a pause or a delay will cost beyond its own length as a part of it. */
void timeline_count_hold_up(struct thread *thread, duration_ns held_ns);

/* Settles a stretch that ended at no wrapper's return, judging by the call that it is in. */
void timeline_settle_unmarked(struct thread *thread, struct stretch stretch);

/* What the thread owes now, counting credit that others have earned but not released. */
duration_ns timeline_owed(struct thread *thread);

enum pause_style {
  PAUSE_RUNNING,     /* in virtual time the thread has its core, so it keeps it */
  PAUSE_ASLEEP,      /* in virtual time it still sleeps, so it leaves the core to others */
  PAUSE_BRIEFLY,     /* as PAUSE_RUNNING, with signals blocked: it may leave some debt for later */
  PAUSE_BEFORE_WAIT, /* as PAUSE_RUNNING, but no longer than a preemption: the wait pays the rest */
};

/* The bound holds even if the program scribbles on the stage. */
duration_ns pause_longest(enum pause_style style);

/* Pauses until nothing is owed. Not a cancellation point. */
void timeline_pay(struct thread *thread, enum pause_style style);

/* Takes note of whether a sample found the thread spinning. */
void timeline_count_spin(struct thread *thread, bool spinning);

/* Puts the segment's credit right, now that it ends at this site. Comes before the thread pays. */
void timeline_end_segment(struct thread *thread, const void *site);

/* Ends the last, and starts a segment at a call site; `inside` means the call itself, not the code
 * after it. */
void timeline_start_segment(struct thread *thread, const void *site, bool inside);

/* Tells other threads what the current segment will earn, running or, if `sleep_ns`, asleep. */
void timeline_forecast(struct thread *thread, duration_ns sleep_ns);

static inline instant_ns timeline_virtual_now(const struct thread *thread) {
  return thread->timeline.seen_ns - thread->ledger.settled_ns;
}
