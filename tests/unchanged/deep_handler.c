/* A handler that asks for no alternate stack may use all of the thread's stack. */
#include "unchanged.h"

static void use_a_megabyte(int number) {
  volatile char frame[1 << 20];
  for (size_t i = sizeof frame; i; i -= 512) frame[i - 1] = 1;
  spin(2000);
  for (size_t i = sizeof frame; i; i -= 512) CHECK(frame[i - 1] == 1);
}

static void handle(int number) {
  struct sigaction action = {.sa_handler = use_a_megabyte};
  sigaction(number, &action, NULL);
  for (int i = 0; i < 5; i++) {
    busy(3);
    raise(number);
  }
}

int main(void) {
  with_each_signal(handle);
  return ok();
}
