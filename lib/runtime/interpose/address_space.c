/* A limit that the program sets on its address space is raised by what the profiler takes of that,
 * and is read back as it was set. */
#include "runtime/interpose/wrapper.h"

#include "runtime/process/dormant.h"
#include "runtime/unwind/memory.h"

#include <sys/resource.h>

/* A dormant process keeps no stage in which to list raised limits, so it knows them by their last
 * byte, which is 0 in any round number. */
enum { MARK = 0xa5 };
/* The stage, and the libraries. */
#define OUR_BYTES ((sizeof(struct stage) + (8U << 20)) / 256 * 256 + MARK)

typedef int limit_function(pid_t, int, const struct rlimit64 *, struct rlimit64 *);

static uint64_t as_it_was_set(uint64_t limit) {
  if (the_follower) return limit >= OUR_BYTES && limit % 256 == MARK ? limit - OUR_BYTES : limit;
  for (int i = 0; limit && i < STAGE_RAISED_LIMITS; i++)
    if (the_stage->sandbox.raised_limits[i] == limit) return limit - OUR_BYTES;
  return limit;
}

static uint64_t raised(uint64_t limit, uint64_t ceiling) {
  if (limit > INT64_MAX || limit + OUR_BYTES > ceiling) return limit;
  if (the_follower) return limit + OUR_BYTES;
  for (int i = 0; i < STAGE_RAISED_LIMITS; i++) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&the_stage->sandbox.raised_limits[i], &found,
                                       limit + OUR_BYTES) ||
        found == limit + OUR_BYTES)
      return limit + OUR_BYTES;
  }
  return limit;
}

static int change_limit(limit_function *real, pid_t pid, int resource,
                        const struct rlimit64 *wanted, struct rlimit64 *before) {
  struct rlimit64 now = {0}, larger;
  /* A library that ptrace loaded is gone after an exec, and could not hide its share there. */
  if (resource != RLIMIT_AS || !the_stage || dormant_was_injected() || (pid && pid != the_pid) ||
      (wanted && !memory_can_read(wanted, sizeof *wanted)) ||
      SYSTEM(SYS_prlimit64, 0, RLIMIT_AS, NULL, &now) < 0)
    return real(pid, resource, wanted, before);
  if (wanted && wanted->rlim_cur <= wanted->rlim_max) {
    /* Going past the hard limit must still take the privilege. */
    bool raises_hard_limit = wanted->rlim_max > as_it_was_set(now.rlim_max);
    larger.rlim_max = raised(wanted->rlim_max, raises_hard_limit ? UINT64_MAX : now.rlim_max);
    larger.rlim_cur = raised(wanted->rlim_cur, larger.rlim_max);
    wanted = &larger;
  }
  int result = real(pid, resource, wanted, before);
  if (result == 0 && before)
    *before = (struct rlimit64){as_it_was_set(before->rlim_cur), as_it_was_set(before->rlim_max)};
  return result;
}

#define LIMITS(suffix)                                                                             \
  WRAPPER(int, prlimit##suffix,                                                                    \
          (pid_t pid, int resource, const struct rlimit64 *wanted, struct rlimit64 *before)) {     \
    return change_limit(REAL(prlimit##suffix), pid, resource, wanted, before);                     \
  }                                                                                                \
  WRAPPER(int, setrlimit##suffix, (int resource, const struct rlimit64 *wanted)) {                 \
    return resource == RLIMIT_AS ? change_limit(REAL(prlimit##suffix), 0, resource, wanted, NULL)  \
                                 : REAL(setrlimit##suffix)(resource, wanted);                      \
  }                                                                                                \
  WRAPPER(int, getrlimit##suffix, (int resource, struct rlimit64 *limit)) {                        \
    return resource == RLIMIT_AS ? change_limit(REAL(prlimit##suffix), 0, resource, NULL, limit)   \
                                 : REAL(getrlimit##suffix)(resource, limit);                       \
  }

LIMITS()
LIMITS(64)
