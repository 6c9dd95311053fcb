/* Keeps SIGTRAP unblocked in threads where the program has blocked it, and hides that.
 * All of it is safe in a signal handler and in the child of a vfork. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define SAMPLE_BIT (UINT64_C(1) << (SIGTRAP - 1))

typedef int sigmask_function(int, const sigset_t *, sigset_t *);

/* Takes over the calling thread's mask. `blocked` is what it inherits in the program's eyes. */
void signals_adopt_thread(bool blocked);
/* The same, given the mask that it will go back to. Returns the one to put in its place. */
uint64_t signals_adopt_mask(uint64_t mask);
bool signals_blocked_for_new_thread(const pthread_attr_t *attributes);

/* pthread_sigmask or sigprocmask as the program should see it, given the real one. */
int signals_change_mask(sigmask_function *real, int how, const sigset_t *wanted, sigset_t *before);

/* Whether the program believes SIGTRAP blocked, although `real_mask` lets it through. */
bool signals_block_is_hidden(uint64_t real_mask);

/* Makes a hidden block real, and returns whether there was one. */
bool signals_reveal_block(void);
void signals_hide_block(void);

/* The kernel keeps one pending SIGTRAP for a thread, so a sample could swallow the program's, or
 * be taken for it. This stops the thread's samples, and drops any that is pending. */
void signals_make_way(void);
void signals_resume_samples(void);

/* The same, but only if SIGTRAP is really blocked, since only then can a sample be pending. */
void signals_make_way_if_blocked(void);

/* The signals that are blocked and pending, samples included. */
uint64_t signals_pending(void);
/* Returns whether the program has a signal of that number pending itself. */
bool signals_drop_pending_samples(void);

/* Makes a SIGTRAP of the program's pending again. */
void signals_send_again(const siginfo_t *info, bool to_this_thread);

bool signals_in_vfork_child(void);
