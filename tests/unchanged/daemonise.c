/* A daemon that has left its session and closed its descriptors outlives its parent. */
#include "unchanged.h"

int main(void) {
  int output = fcntl(1, F_DUPFD, 3);
  busy(50);
  CHECK(daemon(0, 0) == 0);
  if (fork() != 0) _exit(0);
  closefrom(output + 1);
  pthread_t other = spawn(busy_thread, 100);
  busy(100);
  join(other);
  CHECK(dup2(output, 1) == 1);
  return ok();
}
