/* A handler runs with the mask that it asked for, and its changes end with it. */
#include "unchanged.h"

static volatile sig_atomic_t depth, calls, defers;

static void nest(int number) {
  CHECK(is_blocked(number) == defers && is_blocked(SIGUSR2) && !is_blocked(SIGTERM));
  CHECK(depth == 0 || !defers);
  depth++;
  spin(3000);
  if (++calls == 1) raise(number);
  CHECK(calls == 2 || defers);
  depth--;
}

static void block_all(int number) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  spin(3000);
}

static void run_handlers(int number) {
  for (defers = 0; defers < 2; defers++) {
    struct sigaction action = {
        .sa_handler = nest, .sa_mask = only(SIGUSR2), .sa_flags = defers ? 0 : SA_NODEFER};
    sigaction(number, &action, NULL);
    calls = 0;
    busy(5);
    CHECK(raise(number) == 0 && calls == 2 && !is_blocked(number));
  }
  signal(SIGHUP, block_all);
  CHECK(raise(SIGHUP) == 0 && !is_blocked(number));
}

int main(void) {
  with_each_signal(run_handlers);
  return ok();
}
