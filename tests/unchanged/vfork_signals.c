/* What a vfork child does to its signals stays in the child. */
#include "unchanged.h"

static volatile sig_atomic_t calls;

static void count(int number) { calls++; }

static void launch(int number) {
  signal(number, count);
  change_mask(SIG_BLOCK, number);
  busy(10);
  pid_t child = vfork();
  if (child == 0) {
    signal(number, SIG_DFL);
    change_mask(SIG_UNBLOCK, number);
    execl("/bin/true", "true", NULL);
    _exit(127);
  }
  CHECK(reap(child) == 0);
  busy(10);
  calls = 0;
  CHECK(is_blocked(number) && action_of(number).sa_handler == count);
  change_mask(SIG_UNBLOCK, number);
  CHECK(raise(number) == 0 && calls == 1);
}

int main(void) {
  with_each_signal(launch);
  return ok();
}
