#include "runtime/base/sandbox.h"

#include "runtime/base/filter.h"
#include "runtime/base/lines.h"
#include "runtime/base/private_files.h"
#include "runtime/base/system.h"
#include "stage/ledger.h"

#include <errno.h>
#include <limits.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#if defined(__x86_64__)
#define OUR_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OUR_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* Stands for a filter that found no room on the stage, and so forbids everything. */
#define UNKEPT_FILTER (UINT64_C(1) << STAGE_FILTERS)

static struct stage_sandbox *stage;
static struct stage_outer_filters outer;
static _Atomic uint64_t obeyed; /* a bit for each of the stage's filters */
static _Atomic uint32_t inner;  /* how many it is known to be under, beyond the outer ones */

static long refusal_by(const struct stage_filter *filter, const struct seccomp_data *call) {
  uint32_t length = atomic_load(&filter->length);
  if (!length || length > BPF_MAXINSNS) return 0;
  uint32_t answer = filter_answer(filter->steps, length, call);
  uint32_t action = answer & SECCOMP_RET_ACTION_FULL, error = answer & SECCOMP_RET_DATA;
  if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG) return 0;
  return action == SECCOMP_RET_ERRNO && error && error < 4096 ? -(long)error : -EPERM;
}

static long gate(long number, long a, long b, long c, long d, long e, long f) {
  for (uint32_t i = 0; i < outer.fatal_count && i < STAGE_FATAL_CALLS; i++)
    if (outer.fatal_calls[i] == number) return -EPERM;
  struct seccomp_data call = {(int)number, OUR_ARCHITECTURE, (uintptr_t)gate, {a, b, c, d, e, f}};
  uint64_t filters = obeyed;
  long refusal = filters & UNKEPT_FILTER ? -EPERM : 0;
  for (; filters && !refusal; filters &= filters - 1)
    refusal = refusal_by(&stage->filters[__builtin_ctzll(filters)], &call);
  return refusal;
}

static void read_count(const char *line, void *count) {
  static const char field[] = "Seccomp_filters:";
  if (!strncmp(line, field, strlen(field)))
    *(uint32_t *)count = (uint32_t)strtoul(line + strlen(field), NULL, 10);
}

static void count_filters(void *count) {
  lines_read("/proc/thread-self/status", read_count, count);
}

uint32_t sandbox_count_filters(void) {
  uint32_t count = UINT32_MAX;
  count_filters(&count);
  return count;
}

/* It cannot tell which filters are its own, but they let it be executed. */
static uint64_t filters_that_may_be_inherited(void) {
  uint64_t filters = 0;
  for (uint32_t i = 0; i < LOAD(stage->count) && i < STAGE_FILTERS; i++) {
    const struct stage_filter *filter = &stage->filters[i];
    if (!refusal_by(filter, &(struct seccomp_data){SYS_execve, OUR_ARCHITECTURE}) ||
        !refusal_by(filter, &(struct seccomp_data){SYS_execveat, OUR_ARCHITECTURE}))
      filters |= UINT64_C(1) << i;
  }
  return filters;
}

void sandbox_obey_outer(const struct stage_outer_filters *filters) {
  outer = *filters;
  if (outer.fatal_count) system_gate = gate;
}

void sandbox_join(struct stage_sandbox *shared) {
  stage = shared;
  sandbox_obey_outer(&shared->outer);
  uint32_t count = outer.count;
  if (LOAD(shared->count)) count_filters(&count);
  obeyed = count > outer.count ? filters_that_may_be_inherited() : 0;
  inner = obeyed && count <= LOAD(shared->deepest) ? count - outer.count : 0;
  if (obeyed) system_gate = gate;
}

/* A server may install the same filter in each of its children. */
static uint64_t keep(const struct sock_filter *steps, uint32_t length) {
  if (!stage) return UNKEPT_FILTER;
  size_t bytes = length * sizeof *steps;
  for (uint32_t i = 0; i < LOAD(stage->count) && i < STAGE_FILTERS; i++)
    if (stage->filters[i].length == length && !memcmp(stage->filters[i].steps, steps, bytes))
      return UINT64_C(1) << i;
  uint32_t index = ADD(stage->count, 1);
  if (index >= STAGE_FILTERS) return UNKEPT_FILTER;
  memcpy(stage->filters[index].steps, steps, bytes);
  stage->filters[index].length = length;
  return UINT64_C(1) << index;
}

uint64_t sandbox_expect(const struct sock_filter *steps, uint32_t length) {
  uint64_t filter = keep(steps, length);
  uint64_t added = filter & ~atomic_fetch_or(&obeyed, filter);
  system_gate = gate;
  return added;
}

void sandbox_settle(uint64_t expected, bool installed) {
  if (!installed) {
    obeyed &= ~expected;
    return;
  }
  uint32_t count = outer.count + ++inner, deepest = stage->deepest;
  while (count > deepest && !atomic_compare_exchange_weak(&stage->deepest, &deepest, count))
    continue;
}

bool sandbox_allows_profiling(void) {
  return SYSTEM_ALLOWS(SYS_rt_sigreturn) && SYSTEM_ALLOWS(SYS_rt_sigprocmask, SIG_SETMASK) &&
         SYSTEM_ALLOWS(SYS_rt_sigaction, SIGTRAP) && SYSTEM_ALLOWS(SYS_getpid) &&
         SYSTEM_ALLOWS(SYS_gettid) && SYSTEM_ALLOWS(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID) &&
         SYSTEM_ALLOWS(SYS_clock_gettime, CLOCK_MONOTONIC);
}

bool sandbox_is_known(void) {
  long mode = SYSTEM(SYS_prctl, PR_GET_SECCOMP);
  if (mode == SECCOMP_MODE_DISABLED || mode == -EINVAL /* the kernel has no seccomp */) return true;
  uint32_t count = UINT32_MAX;
  uint32_t known = outer.count + inner;
  if (known) with_private_files(count_filters, &count);
  return count <= known;
}

bool sandbox_allows_libraries(void) { return !system_gate && sandbox_is_known(); }
