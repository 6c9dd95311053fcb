/* What happens around a call that waits, wakes or sleeps. All of it keeps errno. */
#pragma once

#include "runtime/delay/timeline.h"
#include "runtime/thread/hot_sites.h"

#define CALL_SITE __builtin_return_address(0)
#define NO_LIMIT INT64_MAX

struct call {
  const void *site;
  enum call_kind kind;  /* may be changed before call_end, once the outcome is known */
  uintptr_t object;     /* the lock or the descriptor */
  void *function;       /* the real one, to name in samples; may be NULL */
  duration_ns limit_ns; /* for CALL_SLEEP: how long it asked for, or NO_LIMIT */
  bool idles;           /* a CALL_WAIT that can wake nobody, and that a signal can end */
};

/* Releases credit and pays, as must happen before a thread can affect another. */
void call_begin(struct thread *thread, const struct call *call);

/* Settles the time that the call took. Needs no call_begin before it. */
void call_end(struct thread *thread, const struct call *call);

/* A call that takes no time: ends one segment and starts the next. */
void call_pass(struct thread *thread, const void *site);

/* The same, for callers that have the guard up and go on to use the thread's virtual time. */
void call_pass_guarded(struct thread *thread, const void *site);

/* Just after a wait timed out: how much longer it must last for virtual time to reach the timeout.
 * If that is not 0, the caller waits again, so that an event can still end the wait. */
duration_ns call_overtime(struct thread *thread, const struct call *call,
                          duration_ns granularity_ns);

/* Just after a wait for input came back with none. Returns whether it waited at all. */
bool call_note_timeout(struct thread *thread, duration_ns timeout_ns);

/* CALL_PACED_SLEEP if a sleep of this length continues a steady beat of the real clock, else
 * CALL_SLEEP. `absolute` says that it was asked for as a deadline. */
enum call_kind call_classify_sleep(struct thread *thread, duration_ns length_ns, bool absolute);

/* The fast paths: one lookup, and for calls that can block, a few loads. */

static inline struct thread *call_open(const struct call *call) {
  struct thread *thread = thread_if_free();
  if (!thread) return NULL;
  thread->in_hot_call = hot_sites_has(&thread->hot, call->site);
  thread->call_frame = (uintptr_t)call;
  if (!thread->in_hot_call)
    call_begin(thread, call);
  else if (call->kind != CALL_WAKE)
    timeline_time_hot_call(thread);
  return thread;
}

static inline struct thread *call_open_idle(struct call *call) {
  call->idles = true;
  return call_open(call);
}

static inline void call_close(struct thread *thread, const struct call *call) {
  thread_follow_stage(NULL);
  if (!thread) return;
  if (timeline_hot_call_was_long(thread) || thread->call || timeline_switched(thread))
    call_end(thread, call);
  thread->in_hot_call = false;
}

/* For calls that are very likely to block, however hot their site. */
static inline struct thread *call_open_always(const struct call *call) {
  struct thread *thread = thread_if_free();
  if (thread) call_begin(thread, call);
  return thread;
}

static inline void call_pass_unless_hot(const void *site) {
  struct thread *thread = thread_if_free();
  if (thread && UNLIKELY(!hot_sites_has(&thread->hot, site))) call_pass(thread, site);
}
