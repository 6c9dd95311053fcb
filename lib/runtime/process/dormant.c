#include "runtime/process/dormant.h"

#include "runtime/base/stage_change.h"
#include "runtime/process/bell.h"
#include "runtime/process/join.h"
#include "runtime/process/lifecycle.h"
#include "runtime/signals/mask.h"
#include "runtime/thread/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

/* Of CPU time. A look at the bell takes a few microseconds, with its signal. */
#define WATCH_INTERVAL (25 * MILLISECOND)
/* A conductor that is stopped, or dead but not yet reaped, still has its process ID. */
#define LONGEST_SILENCE (20 * SECOND)

extern stage_change_function *const first_change[] __asm__("__start_stage_change")
    __attribute__((visibility("hidden")));
extern stage_change_function *const end_of_changes[] __asm__("__stop_stage_change")
    __attribute__((visibility("hidden")));

static struct bell *bell;
static bool injected;
static _Atomic uint64_t answered_ring;
/* Rises at each change of stage, and is odd while the process is awake. */
static _Atomic uint32_t stage_number = 2;
/* The process in which a thread is changing the stage, so that a fork's child does not wait. */
static _Atomic int32_t changer;
static struct visit visit;
/* Keeps a thread that is ending from being taken for one that was never met. */
static THREAD_LOCAL bool was_started;
/* A nudge can come even while signals are blocked. */
static THREAD_LOCAL volatile bool is_following;

static bool is_awake(uint32_t number) { return number % 2; }

static struct stage *map_blank_stage(void) {
  struct stage *stage = system_map(sizeof *stage, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (!stage) return NULL;
  SYSTEM(SYS_madvise, stage, sizeof *stage, MADV_NOHUGEPAGE);
  stage->settings = (struct stage_settings){STAGE_VERSION, sizeof *stage, .cores = 1,
                                            .ring_slots = 1, .period_ns = MILLISECOND};
  STORE(stage->experiment.closed, 1);
  return stage;
}

/* One step, so that a thread which is still using the last stage never meets a hole. */
static void change_stage(struct stage *next, bool wakes) {
  if (SYSTEM(SYS_mremap, next, sizeof *next, sizeof *next, MREMAP_MAYMOVE | MREMAP_FIXED,
             the_stage) < 0) {
    SYSTEM(SYS_munmap, next, sizeof *next);
    return;
  }
  for (stage_change_function *const *forget = first_change; forget < end_of_changes; forget++)
    (*forget)();
  if (wakes) ADD(the_stage->status.images, 1);
  atomic_store(&stage_number, (LOAD(stage_number) | 1) + 1 + wakes);
}

static void rest(void) {
  struct stage *blank = map_blank_stage();
  if (blank) change_stage(blank, false);
}

/* A ring at another door means that the last attach is over, even if this one is over too. */
static void wake(uint32_t door) {
  if (is_awake(LOAD(stage_number))) rest();
  visit.door = door;
  bell_knock(&visit);
  if (visit.stage) change_stage(visit.stage, true);
}

static bool conductor_is_gone(void) {
  duration_ns silence_ns = clock_now() - LOAD(the_stage->experiment.expires_ns);
  return silence_ns > LONGEST_SILENCE ||
         (silence_ns > 0 && SYSTEM(SYS_kill, visit.conductor, 0) == -ESRCH);
}

static void change_if_due(void) {
  static uint32_t joined_door;
  if (atomic_exchange(&changer, the_pid) == the_pid) return;
  if (is_awake(LOAD(stage_number)) && (LOAD(the_stage->experiment.closed) || conductor_is_gone()))
    rest();
  uint64_t ring = LOAD(bell->ring);
  uint32_t before = LOAD(stage_number);
  if (atomic_exchange(&answered_ring, ring) != ring &&
      !(is_awake(before) && ring_door(ring) == joined_door))
    wake(ring_door(ring));
  if (LOAD(stage_number) != before) joined_door = ring_door(ring);
  atomic_store(&changer, 0);
}

static bool thread_is_behind(const struct thread *thread, uint32_t number) {
  return thread ? thread->stage_number != number : injected && is_awake(number) && !was_started;
}

static void catch_up(void *context) {
  change_if_due();
  if (!thread_is_behind(current_thread, atomic_load(&stage_number))) return;
  if (current_thread)
    lifecycle_restart_thread();
  else
    lifecycle_adopt_thread(context);
  was_started = true;
}

__attribute__((noinline, cold)) static void follow_slowly(ucontext_t *context) {
  struct thread *thread = current_thread;
  bool inside_runtime = thread && (!thread->active || (thread->guard && !thread_rests(thread)));
  if (inside_runtime || is_following || SYSTEM(SYS_getpid) != the_pid) return;
  int saved_errno = errno;
  is_following = true;
  uint64_t mask = system_block_all();
  /* It may be on a coroutine's small stack. */
  struct thread *stack = thread ?: thread_memory_take();
  if (stack) thread_memory_call(stack, catch_up, context);
  if (stack && !thread) thread_memory_release(stack);
  if (!thread && current_thread) {
    uint64_t *resumed = context ? (uint64_t *)&context->uc_sigmask : &mask;
    *resumed = signals_adopt_mask(*resumed);
  }
  is_following = false;
  system_set_mask(mask);
  errno = saved_errno;
}

/* A wrapper reads no clock for this, but a thread that is mostly idle gets no samples. */
static bool may_be_left_alone(const ucontext_t *context) {
  return context || (current_thread &&
                     current_thread->timeline.seen_ns > LOAD(the_stage->experiment.expires_ns));
}

static void follow(ucontext_t *context) {
  uint32_t number = LOAD(stage_number);
  if (UNLIKELY(LOAD(bell->ring) != LOAD(answered_ring) ||
               thread_is_behind(current_thread, number) ||
               (is_awake(number) && (LOAD(the_stage->experiment.closed) ||
                                     (may_be_left_alone(context) && conductor_is_gone())))))
    follow_slowly(context);
}

static bool should_rest(struct thread *thread) {
  was_started = true;
  thread->stage_number = atomic_load(&stage_number);
  bool rests = !is_awake(thread->stage_number) || LOAD(the_stage->experiment.closed);
  if (injected) STORE(*bell_awake(bell, thread->tid), !rests);
  return rests;
}

bool dormant_was_injected(void) {
  struct dl_find_object self;
  return _dl_find_object((void *)follow, &self) == 0 &&
         strstr(self.dlfo_link_map->l_name, INJECTED_MARK);
}

bool dormant_is_wanted(void) {
  const char *wish = environment_value(DORMANT_VARIABLE "=");
  return dormant_was_injected() ||
         (wish && *wish && strcmp(wish, "0") != 0 && !environment_value(STAGE_VARIABLE "="));
}

struct stage *dormant_prepare(void) {
  injected = dormant_was_injected();
  struct stage *blank = map_blank_stage();
  bell = blank ? bell_make(injected ? follow : NULL) : NULL;
  if (blank && !bell) SYSTEM(SYS_munmap, blank, sizeof *blank);
  return bell ? blank : NULL;
}

void dormant_listen(void) {
  static struct stage_follower follower = {follow, should_rest};
  follower.watch_ns = injected ? 0 : WATCH_INTERVAL;
  __atomic_store_n(&the_follower, &follower, __ATOMIC_RELEASE);
}

void dormant_open_bell(void) { __atomic_store_n(&bell->magic, BELL_MAGIC, __ATOMIC_RELEASE); }
