// build: -Wl,-z,now
/* Coroutines on 4 KiB stacks, half of it in use, never overflow them. */
#include "unchanged.h"
#include <ucontext.h>

enum { COUNT = 4, ROUNDS = 80, STACK = 4096 };
static ucontext_t scheduler, contexts[COUNT];
static struct { char fence[32 << 10], stack[STACK]; } areas[COUNT];
static int steps;

static void coroutine(int self) {
  volatile char used[STACK / 2];
  for (used[0] = self;; steps++) {
    spin(1000);
    swapcontext(&contexts[self], &scheduler);
    CHECK(used[0] == self);
  }
}

static void create(int self) {
  getcontext(&contexts[self]);
  contexts[self].uc_stack = (stack_t){.ss_sp = areas[self].stack, .ss_size = STACK};
  makecontext(&contexts[self], (void (*)(void))coroutine, 1, self);
}

int main(void) {
  for (int i = 0; i < COUNT; i++) create(i);
  pthread_t other = spawn(busy_thread, 300);
  for (int i = 0; i < COUNT * ROUNDS; i++) {
    CHECK(swapcontext(&scheduler, &contexts[i % COUNT]) == 0);
    CAUSAL_PROGRESS;
  }
  join(other);
  CHECK(steps == COUNT * (ROUNDS - 1));
  for (int i = 0; i < COUNT; i++)
    for (size_t at = 0; at < sizeof areas[i].fence; at++) CHECK(areas[i].fence[at] == 0);
  return ok();
}
