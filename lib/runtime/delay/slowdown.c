#include "runtime/delay/slowdown.h"

#include "runtime/base/arch.h"

/* A sleep is drawn out by sleeping on, unless that would overshoot by more than the delay. */
#define SHORTEST_SLEEP (100 * MICROSECOND)

/* What is still owed would fall in the wrong place, so it is dropped. What was too much pays for
 * later. */
static void count_given(struct thread *thread, duration_ns given_ns) {
  ADD(the_stage->ledger.cores[thread->ledger.core].credit_ns, given_ns);
  thread->timeline.delay_ns = ns_min(thread->timeline.delay_ns - given_ns, 0);
}

void slowdown_count(struct thread *thread, duration_ns waited_ns) {
  if (thread->timeline.delay_ns <= 0) return;
  duration_ns given_ns = ns_min(waited_ns, thread->timeline.delay_ns);
  duration_ns left_ns = thread->timeline.delay_ns - given_ns;
  count_given(thread, given_ns);
  thread->timeline.delay_ns = left_ns;
}

void slowdown_give(struct thread *thread, enum pause_style style) {
  duration_ns owed_ns = ns_min(thread->timeline.delay_ns, pause_longest(style)), given_ns = 0;
  ledger_vacate(&the_stage->ledger, &thread->ledger);
  thread->pausing = true;
  if (style == PAUSE_ASLEEP && owed_ns > SHORTEST_SLEEP) {
    system_sleep(owed_ns);
    struct stretch stretch = timeline_advance(thread, true);
    thread->timeline.blocks++;
    given_ns = stretch.ran_ns + stretch.away_ns;
  } else {
    /* Slower code needs its core for longer, so time without one is no part of the delay. */
    while (given_ns < owed_ns && thread->active) {
      arch_spin_hint();
      given_ns += timeline_advance(thread, false).ran_ns;
    }
  }
  thread->pausing = false;
  count_given(thread, given_ns);
  timeline_settle(thread, (struct stretch){0}, ABSENCE_PREEMPTED);
}
