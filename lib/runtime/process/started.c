#include "runtime/process/started.h"

#include "runtime/thread/thread.h"
#include "runtime/unwind/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char *value_in(char *const *environment, const char *prefix) {
  for (; environment && *environment; environment++)
    if (!strncmp(*environment, prefix, strlen(prefix))) return *environment + strlen(prefix);
  return NULL;
}

/* Copies up to one of `ends`, as much as fits, and returns the end of the copy. */
static char *copy_word(char *to, size_t capacity, const char *from, const char *ends) {
  while (--capacity && !strchr(ends, *from)) *to++ = *from++;
  *to = '\0';
  return to;
}

/* This goes by the real user, and so without the capabilities that an exec will drop. */
static bool is_refused(const char *path) {
  long result = SYSTEM(SYS_faccessat, AT_FDCWD, path, R_OK);
  return result == -EACCES || result == -ENOENT;
}

static enum exec_obstacle find_obstacle(const char *address, const char *preloads) {
  const char *library = preloads ? strstr(preloads, "libcausal") : NULL;
  if (!address || !library) return OBSTACLE_ENVIRONMENT;
  while (library > preloads && !strchr(": ", library[-1])) library--;
  char path[STAGE_PATH_BYTES];
  copy_word(path, sizeof path, library, ": ");
  if (*path == '/' && is_refused(path)) return OBSTACLE_LIBRARY;
  enum { NUMBER_BYTES = 16 };
  const char *colon = strchr(address, ':');
  char *end = copy_word(stpcpy(path, "/proc/"), NUMBER_BYTES, address, ":");
  copy_word(stpcpy(end, "/fd/"), NUMBER_BYTES, colon ? colon + 1 : "", ":");
  return is_refused(path) ? OBSTACLE_STAGE : OBSTACLE_NONE;
}

static void list(int32_t pid, const char *path, enum exec_obstacle obstacle, bool is_child) {
  struct stage_execs *execs = &the_stage->execs;
  for (int i = 0; i < STAGE_EXECS; i++) {
    int32_t held = 0;
    if (!atomic_compare_exchange_strong(&execs->pids[i], &held, -1)) continue;
    struct stage_exec *entry = &execs->entries[i];
    entry->began_ns = clock_now();
    entry->obstacle = obstacle;
    copy_word(entry->path, sizeof entry->path,
              memory_probe(&(struct readable){0}, (uintptr_t)path) ? path : "", "");
    execs->pids[i] = pid;
    if (is_child && execs->joined[(uint32_t)pid % STAGE_JOINED] == pid)
      atomic_compare_exchange_strong(&execs->pids[i], &pid, 0);
    return;
  }
}

static bool may_join(uint32_t obstacle) {
  return obstacle != OBSTACLE_ENVIRONMENT && obstacle != OBSTACLE_LIBRARY;
}

void started_note(int32_t pid, const char *path, char *const *environment, bool is_child) {
  /* `causal attach` finds new programs by itself. */
  if (!the_stage || the_follower) return;
  enum exec_obstacle obstacle = find_obstacle(value_in(environment, STAGE_VARIABLE "="),
                                              value_in(environment, "LD_PRELOAD="));
  list(pid, path, obstacle, is_child);
  if (may_join(obstacle)) ADD(the_stage->status.execs_under_way, 1);
}

bool started_settle(struct stage *stage, int32_t pid) {
  struct stage_execs *execs = &stage->execs;
  bool was_awaited = false;
  execs->joined[(uint32_t)pid % STAGE_JOINED] = pid;
  for (int i = 0; i < STAGE_EXECS; i++) {
    int32_t held = pid;
    if (execs->pids[i] != pid) continue;
    was_awaited |= may_join(execs->entries[i].obstacle);
    atomic_compare_exchange_strong(&execs->pids[i], &held, 0);
  }
  return was_awaited;
}

bool started_decline(struct stage *stage, int32_t pid, enum exec_obstacle obstacle) {
  if (LOAD(stage->status.execs_under_way) > 0) ADD(stage->status.execs_under_way, -1);
  for (int i = 0; i < STAGE_EXECS; i++) {
    if (stage->execs.pids[i] != pid) continue;
    stage->execs.entries[i].obstacle = obstacle;
    return true;
  }
  return false;
}
