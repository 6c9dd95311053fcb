/* The child of a threaded program can work, start a thread and exit. */
#include "unchanged.h"

static _Atomic int stop;

static void *churn(void *unused) {
  while (!stop) join(spawn(busy_thread, 1));
  return NULL;
}

int main(void) {
  pthread_t other = spawn(churn, 0);
  for (int i = 0; i < 40; i++) {
    busy(3);
    pid_t child = fork();
    if (child == 0) {
      pthread_t thread = spawn(busy_thread, 2);
      busy(2);
      join(thread);
      exit(i);
    }
    CHECK(reap(child) == i);
  }
  stop = 1;
  join(other);
  return ok();
}
