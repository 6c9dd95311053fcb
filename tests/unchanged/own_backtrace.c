/* The program's own backtrace, from a handler, reaches the code that was interrupted. */
#include "unchanged.h"
#include <execinfo.h>

static void *return_address;
static volatile sig_atomic_t found;

static void trace(int number) {
  void *frames[32];
  for (int i = backtrace(frames, 32); i--;) found += frames[i] == return_address;
}

__attribute__((noinline)) static void interrupt(int number) {
  return_address = __builtin_return_address(0);
  signal(number, trace);
  for (int i = 0; i < 100; i++) {
    found = 0;
    work(200);
    CHECK(raise(number) == 0 && found == 1);
  }
}

int main(void) {
  with_each_signal(interrupt);
  return ok();
}
