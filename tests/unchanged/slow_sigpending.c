// build: -Llib -lslow_sigpending -Wl,-rpath,$ORIGIN/lib
/* A signal is pending only if the program sent it, however long the asking takes. */
#include "unchanged.h"
#include <ucontext.h>

static void with_all_blocked(void) {
  CHECK(!is_pending(SIGTRAP) && !is_pending(SIGPROF));
  CHECK(raise(SIGTRAP) == 0 && raise(SIGPROF) == 0);
  CHECK(is_pending(SIGTRAP) && is_pending(SIGPROF));
  exit(ok());
}

int main(void) {
  static char stack[64 << 10];
  static ucontext_t inside;
  busy(200);
  getcontext(&inside);
  inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  sigfillset(&inside.uc_sigmask);
  makecontext(&inside, with_all_blocked, 0);
  return setcontext(&inside);
}
