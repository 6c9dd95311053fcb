// build: -Wno-deprecated-declarations
/* signal, sysv_signal, sigset, sigignore and siginterrupt keep their meanings. */
#include "unchanged.h"

static volatile sig_atomic_t calls;

static void count(int number) { calls++; }

static void check_calls(int number, int expected) {
  calls = 0;
  busy(8);
  CHECK(calls == 0 && raise(number) == 0 && calls == expected);
}

static void use_each_call(int number) {
  CHECK(signal(number, count) == SIG_DFL);
  CHECK(action_of(number).sa_flags & SA_RESTART);
  check_calls(number, 1);
  CHECK(siginterrupt(number, 1) == 0 && !(action_of(number).sa_flags & SA_RESTART));
  check_calls(number, 1);
  CHECK(ssignal(number, count) == count && !(action_of(number).sa_flags & SA_RESTART));
  CHECK(sigignore(number) == 0);
  check_calls(number, 0);
  CHECK(sysv_signal(number, count) == SIG_IGN);
  check_calls(number, 1);
  CHECK(sigset(number, count) == SIG_DFL);
  CHECK(sigset(number, SIG_HOLD) == count && is_blocked(number));
  check_calls(number, 0);
  CHECK(sigset(number, count) == SIG_HOLD && calls == 1);
  CHECK(signal(number, SIG_ERR) == SIG_ERR && errno == EINVAL);
  CHECK(signal(number, SIG_DFL) == count);
  busy(8);
}

int main(void) {
  with_each_signal(use_each_call);
  return ok();
}
