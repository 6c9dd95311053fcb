#include "runtime/process/process.h"

#include "runtime/base/bindings.h"
#include "runtime/base/own_memory.h"
#include "runtime/base/sandbox.h"
#include "runtime/base/stage_change.h"
#include "runtime/languages/start.h"
#include "runtime/points/passes.h"
#include "runtime/process/dormant.h"
#include "runtime/process/join.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/loaded.h"
#include "runtime/process/started.h"
#include "runtime/sampling/sampler.h"
#include "runtime/signals/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#define FLUSH_PATIENCE (2 * SECOND)
#define LARGEST_CLOCK_SHIFT (500 * MILLISECOND)

struct stage *the_stage;
int32_t the_pid;
const struct stage_follower *the_follower;

/* The process that started the run under a bare preload: nobody else waits for the profile. */
static int32_t founder_pid;
static bool can_unwind;

static void list_modules_again(void) {
  unwind_change_stage(&the_stage->modules);
  if (!can_unwind) note_trouble(TROUBLE_NO_UNWINDER);
}
ON_STAGE_CHANGE(list_modules_again);

static void after_fork_in_child(void) {
  int saved_errno = errno;
  the_pid = (int32_t)SYSTEM(SYS_getpid);
  unwind_after_fork();
  lifecycle_after_fork_in_child();
  errno = saved_errno;
}

static void obey_outer_filters(void) { sandbox_obey_outer(&the_stage->sandbox.outer); }
ON_STAGE_CHANGE(obey_outer_filters);

/* They outlast each stage that it is attached to. */
static void keep_filters_privately(void) {
  struct stage_sandbox *filters = own_memory_map(sizeof *filters);
  if (!filters) return;
  own_memory_add(filters, sizeof *filters);
  sandbox_join(filters);
}

static void list_own_memory(struct stage *stage) {
  struct dl_find_object self;
  own_memory_add(stage, sizeof *stage);
  if (_dl_find_object((void *)list_own_memory, &self) == 0)
    own_memory_add(self.dlfo_map_start,
                   (size_t)((char *)self.dlfo_map_end - (char *)self.dlfo_map_start));
}

static void count_image(struct stage *stage) {
  ADD(stage->status.images, 1);
  started_settle(stage, (int32_t)SYSTEM(SYS_getpid));
  if (LOAD(stage->status.execs_under_way) > 0) ADD(stage->status.execs_under_way, -1);
}

/* A time namespace shifts the monotonic clock, but not the wall clock. */
static bool clock_is_shifted(const struct stage *stage) {
  instant_ns before_ns = clock_now();
  instant_ns theirs_ns = clock_read(CLOCK_REALTIME) - LOAD(stage->experiment.booted_unix_ns);
  return theirs_ns < before_ns - LARGEST_CLOCK_SHIFT ||
         theirs_ns > clock_now() + LARGEST_CLOCK_SHIFT;
}

static void start_profiling(void) {
  bindings_go_straight_to_libc();
  bool started_run = false;
  bool dormant = dormant_is_wanted();
  struct stage *stage = dormant ? dormant_prepare() : attach_to_stage(&started_run);
  if (!stage || (!dormant && LOAD(stage->experiment.closed))) return;
  if (languages_forbid_entry()) {
    if (!started_decline(stage, (int32_t)SYSTEM(SYS_getpid), OBSTACLE_NO_LIBC))
      ADD(stage->languages.without_libc, 1);
    return;
  }
  if (dormant) keep_filters_privately();
  if (!sandbox_allows_profiling()) {
    ADD(stage->status.troubles[TROUBLE_SANDBOX_HALT], 1);
    count_image(stage);
    return;
  }
  the_pid = (int32_t)SYSTEM(SYS_getpid);
  if (!dormant && clock_is_shifted(stage)) {
    started_decline(stage, the_pid, OBSTACLE_CLOCK);
    return;
  }
  if (started_run) founder_pid = the_pid;
  list_own_memory(stage);
  can_unwind = !unwind_init(&stage->modules, sandbox_allows_libraries);
  if (!signals_init_process()) return;
  the_stage = stage;
  if (!can_unwind) note_trouble(TROUBLE_NO_UNWINDER);
  count_image(stage);
  sampler_init_process();
  languages_init_process();
  loaded_init_process();
  passes_init(!dormant);
  lifecycle_init_process();
  pthread_atfork(lifecycle_before_fork, NULL, after_fork_in_child);
  if (dormant) dormant_listen();
  if (!dormant_was_injected()) lifecycle_adopt_first_thread();
}

static duration_ns own_cpu_time(void) {
  struct timespec time = {0};
  SYSTEM(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return ns_from_timespec(time);
}

__attribute__((constructor)) void process_init(void) {
  static atomic_bool begun;
  if (LOAD(begun) || !environ || atomic_exchange(&begun, true)) return;
  int saved_errno = errno;
  duration_ns before_ns = own_cpu_time();
  start_profiling();
  if (the_stage) ADD(the_stage->status.wrappers_ns, own_cpu_time() - before_ns);
  errno = saved_errno;
}

static void wait_for_whole_profile(void) {
  struct stage_status *status = &the_stage->status;
  uint32_t asked = ADD(status->flushes_asked, 1) + 1;
  instant_ns give_up_ns = clock_now() + FLUSH_PATIENCE;
  while (LOAD(status->flushes_done) < asked && !LOAD(the_stage->experiment.closed) &&
         clock_now() < ns_min(give_up_ns, LOAD(the_stage->experiment.expires_ns) + SECOND))
    system_sleep(MILLISECOND);
}

__attribute__((destructor)) static void process_finish(void) {
  if (!the_stage) return;
  int saved_errno = errno;
  lifecycle_settle_before_exit();
  if (founder_pid && founder_pid == SYSTEM(SYS_getpid)) wait_for_whole_profile();
  errno = saved_errno;
}

void process_note_lasting_flag(unsigned flag) {
  if (the_stage && !(LOAD(the_stage->status.lasting_flags) & flag))
    atomic_fetch_or(&the_stage->status.lasting_flags, flag);
}
