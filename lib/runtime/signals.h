/* Shares SIGTRAP with the program. Our handler stays installed and the signal stays unblocked; what
 * the program asks for is remembered, reported back to it, and applied to its own SIGTRAPs. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);
typedef int sigmask_function(int, const sigset_t *, sigset_t *);

/* Installs the handler. */
bool signals_init_process(void);

/* Takes over the calling thread's mask. `blocked` is what it inherits in the program's eyes. */
void signals_adopt_thread(bool blocked);
bool signals_blocked_for_new_thread(const pthread_attr_t *attributes);

/* sigaction and pthread_sigmask as the program should see them, given the real ones. */
int signals_change_action(sigaction_function *real, int number, const struct sigaction *wanted,
                          struct sigaction *before);
int signals_change_mask(sigmask_function *real, int how, const sigset_t *wanted, sigset_t *before);

/* Around an exec, makes the real mask and action what the new program should inherit. */
void signals_before_exec(void);
void signals_after_failed_exec(void);
