/* Keeps the runtime from making a system call that a seccomp filter forbids, by way of
 * `system_gate`. One thread's filter is taken to bind them all. Safe in a signal handler. */
#pragma once

#include "stage/sandbox.h"

#include <stdbool.h>

/* How many filters this thread is under; UINT32_MAX if /proc does not say. */
uint32_t sandbox_count_filters(void);

/* Takes on the filters that this process was started under. May open a descriptor for a moment. */
void sandbox_join(struct stage_sandbox *shared);

/* For a process that moves from one stage to another, and so keeps its own filters elsewhere. */
void sandbox_obey_outer(const struct stage_outer_filters *filters);

/* Obeys a filter that the program is about to install, and returns what sandbox_settle needs. */
uint64_t sandbox_expect(const struct sock_filter *steps, uint32_t length);
void sandbox_settle(uint64_t expected, bool installed);

/* Whether the calls are allowed without which no sample can be taken. */
bool sandbox_allows_profiling(void);

/* Whether every filter of this thread has been seen, so that an unusual call is safe to try. One
 * that an inline system call or a static program installed has not. All signals must be blocked. */
bool sandbox_is_known(void);

/* Whether another library may be started. Its calls pass no gate: libunwind's include mincore,
 * for which systemd's filters kill. The process must have one thread. */
bool sandbox_allows_libraries(void);
