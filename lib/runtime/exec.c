#include "runtime/exec.h"

#include "runtime/lifecycle.h"
#include "runtime/sampler.h"
#include "runtime/signals.h"
#include "runtime/timeline.h"

#include <errno.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

void exec_check_environment(char *const *environment) {
  bool finds_stage = false, preloads = false;
  for (; environment && *environment; environment++) {
    finds_stage |= starts_with(*environment, STAGE_VARIABLE "=");
    preloads |= starts_with(*environment, "LD_PRELOAD=") && strstr(*environment, "libcausal");
  }
  if (the_stage && !(finds_stage && preloads)) note_trouble(TROUBLE_EXEC_ESCAPED);
}

static struct thread *own_thread(void) {
  struct thread *thread = current_thread;
  return thread && thread->active && SYSTEM(SYS_getpid) == the_pid ? thread : NULL;
}

void exec_prepare(char *const *environment) {
  exec_check_environment(environment);
  lifecycle_settle_before_exit();
  struct thread *thread = own_thread();
  if (thread) {
    /* A sample that falls meanwhile arrives as the mask is lifted, while we still handle it. */
    uint64_t mask = system_block_all();
    sampler_stop(thread);
    thread->sampler.perf_refused = true;
    system_set_mask(mask);
  }
  signals_before_exec();
}

void exec_recover(void) {
  int saved_errno = errno;
  signals_after_failed_exec();
  struct thread *thread = own_thread();
  if (thread) {
    thread->sampler.perf_refused = false;
    sampler_start(thread);
  }
  errno = saved_errno;
}
