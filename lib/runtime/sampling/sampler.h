/* Makes the kernel interrupt a thread as it runs, and says what each interruption stands for.
 *
 * Every thread starts on a CPU-time timer, which is cheap to set up and fair to the shortest
 * thread, but fires only at the scheduler tick. One that keeps running gets a perf event. */
#pragma once

#include "runtime/sampling/timer.h"

/* A signal that has been raised shows nowhere until its thread runs. */
#define SIGNAL_FLIGHT (10 * MILLISECOND)

void sampler_init_process(void);
void sampler_after_fork(void);
void sampler_start(struct thread *thread);

/* No signal is raised after this returns. Does nothing the second time. */
void sampler_stop(struct thread *thread);

/* The same, from any thread, for one that is no longer active. */
void sampler_silence(struct thread *thread);

/* Takes some thread off its timer, to leave the program more of its allowance. Returns whether one
 * had any. Keeps errno. */
bool sampler_give_up_a_timer(void);

/* Whether a SAMPLE_SIGNAL is ours, not the program's. */
bool sampler_sent(const siginfo_t *info);

/* The CPU time between two samples of this thread. */
duration_ns sampler_period(const struct thread *thread);

/* Whether it has run too little to have a history of its own. */
static inline bool sampler_thread_is_young(const struct thread *thread) {
  return thread->sampler.samples < 32;
}

/* The CPU time that a signal stands for; 0 if none. Sets the sample's state and kernel frames. */
duration_ns sampler_weigh(struct thread *thread, const siginfo_t *info, duration_ns cpu_ns,
                          struct stage_sample *sample);

/* Leaves CPU time out of the next sample's weight. */
static inline void sampler_skip(struct thread *thread, duration_ns cpu_ns) {
  thread->sampler.last_cpu_ns += cpu_ns;
  thread->sampler.paused_ns += cpu_ns;
}

/* Moves between timer and perf event as need be. All signals must be blocked.
 * Returns whether it did, which takes long enough to matter. */
bool sampler_adapt(struct thread *thread);
