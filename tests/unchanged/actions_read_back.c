/* Every signal starts at its default, and reads back as it was set. */
#include "unchanged.h"

static void never(int number, siginfo_t *info, void *context) { CHECK(!"called"); }

int main(void) {
  const int flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER | SA_RESETHAND;
  busy(20);
  for (int number = 1; number <= SIGRTMAX; number++) {
    if (number == SIGKILL || number == SIGSTOP || (number >= 32 && number < SIGRTMIN)) continue;
    struct sigaction set = {.sa_sigaction = never, .sa_flags = flags & (number * 0x0b3a5c47U)};
    struct sigaction before;
    sigfillset(&set.sa_mask);
    sigdelset(&set.sa_mask, number % 2 ? SIGTRAP : SIGPROF);
    CHECK(sigaction(number, &set, &before) == 0);
    CHECK(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
    CHECK(sigisemptyset(&before.sa_mask) && !(before.sa_flags & flags));
    busy(2);
    struct sigaction read = action_of(number);
    CHECK(read.sa_sigaction == never && (read.sa_flags & flags) == set.sa_flags);
    CHECK(sigismember(&read.sa_mask, SIGTRAP) == (number % 2 == 0));
    CHECK(sigismember(&read.sa_mask, SIGPROF) == (number % 2 == 1));
  }
  return ok();
}
