#include "runtime/signal_stack.h"

#include "runtime/system.h"

static THREAD_LOCAL stack_t ours;

static stack_t in_force(void) {
  stack_t stack = {.ss_flags = SS_DISABLE};
  SYSTEM(SYS_sigaltstack, NULL, &stack);
  return stack;
}

static bool is_ours(const stack_t *stack) { return ours.ss_sp && stack->ss_sp == ours.ss_sp; }

static void fill_vacancy(void) {
  if (ours.ss_sp && in_force().ss_flags & SS_DISABLE) SYSTEM(SYS_sigaltstack, &ours, NULL);
}

void signal_stack_install(void *memory, size_t bytes) {
  ours = (stack_t){.ss_sp = memory, .ss_size = bytes};
  fill_vacancy();
}

bool signal_stack_remove(void) {
  stack_t stack = in_force();
  if (is_ours(&stack) && SYSTEM(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) < 0)
    return false;
  ours.ss_sp = NULL;
  return true;
}

int signal_stack_change(const stack_t *wanted, stack_t *before) {
  long result = SYSTEM(SYS_sigaltstack, wanted, before);
  if (result < 0) return (int)result;
  if (before && is_ours(before)) *before = (stack_t){.ss_flags = SS_DISABLE};
  if (wanted) fill_vacancy();
  return 0;
}
