/* Why a process cannot be attached to, and what to do about it. Each returns false if it sets
 * `error`. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#define CURE_DORMANT                                                                               \
  "A program that is started with LD_PRELOAD=libcausal.so CAUSAL_DORMANT=1 needs no ptrace."

/* Whether it exists, is ours to read, and shares our namespaces. */
bool check_reachable(pid_t pid, GError **error);

/* Whether it could load `library` and live. */
bool check_injectable(pid_t pid, const char *library, GError **error);

/* Explains an errno from ptrace, or from opening the process's memory. */
bool refuse_ptrace(pid_t pid, int failure, GError **error);

/* Whether seccomp may kill the thread for a call that it is made to make. */
bool is_confined(pid_t thread);
