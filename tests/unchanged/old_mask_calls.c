// build: -Wno-deprecated-declarations
/* sighold, sigrelse, sigpause, sigblock and sigsetmask keep their meanings. */
#include "unchanged.h"

static volatile sig_atomic_t calls;

static void count(int number) { calls++; }

static void hold_and_release(int number) {
  calls = 0;
  signal(number, count);
  CHECK(sighold(number) == 0 && is_blocked(number));
  busy(10);
  CHECK(raise(number) == 0 && calls == 0);
  CHECK(sigrelse(number) == 0 && calls == 1);
  CHECK(sighold(number) == 0 && raise(number) == 0);
  CHECK(sigpause(number) == -1 && calls == 2 && is_blocked(number));
  CHECK(sigrelse(number) == 0);
  if (number >= 32) return;

  int bit = 1 << (number - 1);
  CHECK(sigblock(bit) == 0 && sigblock(0) == bit);
  busy(10);
  CHECK(!is_pending(number) && raise(number) == 0 && calls == 2);
  CHECK(sigsetmask(0) == bit && calls == 3);
}

int main(void) {
  with_each_signal(hold_and_release);
  return ok();
}
