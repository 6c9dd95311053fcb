#include "runtime/process/halt.h"

#include "runtime/points/breakpoints.h"
#include "runtime/sampling/sampler.h"
#include "runtime/thread/memory.h"

#include <sys/single_threaded.h>

#define PATIENCE (100 * MILLISECOND)

static _Atomic bool halted;

bool halt_has_come(void) { return halted; }

static bool is_in_runtime(struct thread *thread) {
  return thread != current_thread &&
         __atomic_load_n(&thread->guard, __ATOMIC_ACQUIRE) > GUARD_RESTING;
}

void halt_wait_for_threads(void) {
  for (duration_ns waited_ns = 0; waited_ns < PATIENCE && thread_memory_find(is_in_runtime);
       waited_ns += MILLISECOND)
    system_sleep(MILLISECOND);
}

static bool deactivate(struct thread *thread) {
  __atomic_store_n(&thread->active, false, __ATOMIC_SEQ_CST);
  return false;
}

static bool silence(struct thread *thread) {
  sampler_silence(thread);
  breakpoints_stop(thread);
  return false;
}

void halt_process(void) {
  if (atomic_exchange(&halted, true)) return;
  note_trouble(TROUBLE_SANDBOX_HALT);
  uint64_t mask = system_block_all();
  thread_memory_find(deactivate);
  halt_wait_for_threads();
  thread_memory_find(silence);
  if (!__libc_single_threaded) system_sleep(SIGNAL_FLIGHT);
  system_set_mask(mask);
}
