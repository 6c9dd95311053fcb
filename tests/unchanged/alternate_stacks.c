/* An alternate stack reads back as set, and a small one is not overrun. */
#include "unchanged.h"
#include <sys/auxv.h>

#ifdef __x86_64__
enum { SMALLEST_ACCEPTED = 2048 };
#else
enum { SMALLEST_ACCEPTED = 5120 };
#endif

static char memory[256 << 10];
static volatile uintptr_t handler_frame;
static volatile int handler_flags;

static stack_t current(void) {
  stack_t stack;
  CHECK(sigaltstack(NULL, &stack) == 0);
  return stack;
}

static void note(int number) {
  handler_frame = (uintptr_t)__builtin_frame_address(0);
  handler_flags = current().ss_flags;
}

static void handle_on(int number, int flags) {
  sigaction(number, &(struct sigaction){.sa_handler = note, .sa_flags = flags}, NULL);
  busy(5);
  raise(number);
}

static int handler_ran_on_own_stack(void) {
  return (uintptr_t)__builtin_frame_address(0) - handler_frame < 64 << 10;
}

static void use_stacks(int number) {
  CHECK(current().ss_flags == SS_DISABLE && current().ss_size == 0);
  handle_on(number, SA_ONSTACK);
  CHECK(handler_flags == SS_DISABLE);

  CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SMALLEST_ACCEPTED}, NULL) == 0);
  busy(10);
  CHECK(current().ss_sp == memory && current().ss_size == SMALLEST_ACCEPTED);

  size_t size = getauxval(AT_MINSIGSTKSZ) + 6144;
  stack_t small = {.ss_sp = memory + sizeof memory - size, .ss_size = size};
  CHECK(sigaltstack(&small, NULL) == 0);
  handle_on(number, SA_ONSTACK);
  CHECK(handler_flags == SS_ONSTACK && handler_frame - (uintptr_t)small.ss_sp < size);
  handle_on(number, 0);
  CHECK(handler_flags == 0 && handler_ran_on_own_stack());
  CHECK(current().ss_sp == small.ss_sp && current().ss_size == size && !current().ss_flags);
  for (size_t i = 0; i < sizeof memory - size; i++) CHECK(memory[i] == 0);

  CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = 1}, NULL) == -1 && errno == ENOMEM);
  CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void *in_thread(void *unused) {
  with_each_signal(use_stacks);
  return NULL;
}

int main(void) {
  in_thread(NULL);
  join(spawn(in_thread, 0));
  return ok();
}
