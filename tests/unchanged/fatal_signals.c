/* A signal at its default kills, at once or when it is unblocked. */
#include "unchanged.h"

static void raise_it(int number) {
  busy(5);
  raise(number);
}

static void unblock_it(int number) {
  change_mask(SIG_BLOCK, number);
  kill(getpid(), number);
  busy(5);
  puts("alive while blocked");
  fflush(stdout);
  change_mask(SIG_UNBLOCK, number);
}

static void die(int number) {
  busy(10);
  CHECK(in_child(raise_it, number) == -number);
  CHECK(in_child(unblock_it, number) == -number);
}

int main(void) {
  with_each_signal(die);
  return ok();
}
