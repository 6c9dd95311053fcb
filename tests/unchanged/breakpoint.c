/* A breakpoint instruction reaches the handler, and kills if its signal is blocked or ignored. */
#include "unchanged.h"
#include <ucontext.h>

#ifdef __x86_64__
#define BREAKPOINT() __asm__ volatile("int3")
#else
#define BREAKPOINT() __asm__ volatile("brk #0")
#endif

static volatile sig_atomic_t traps;

static void step_over(int number, siginfo_t *info, void *context) {
  CHECK(info->si_code > 0);
#ifdef __aarch64__
  ((ucontext_t *)context)->uc_mcontext.pc += 4;
#endif
  traps++;
}

enum { DEFAULT, IGNORED, BLOCKED };

static void hit(int state) {
  if (state == BLOCKED)
    change_mask(SIG_BLOCK, SIGTRAP);
  else
    signal(SIGTRAP, state == IGNORED ? SIG_IGN : SIG_DFL);
  busy(5);
  BREAKPOINT();
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step_over, .sa_flags = SA_SIGINFO}, NULL);
  for (int i = 1; i <= 3000; i++) {
    work(30);
    BREAKPOINT();
    CHECK(traps == i);
  }
  for (int state = DEFAULT; state <= BLOCKED; state++) CHECK(in_child(hit, state) == -SIGTRAP);
  return ok();
}
