/* A process that is stopped and continued, again and again, finishes its work. */
#include "unchanged.h"

int main(void) {
  int status = 0, channel[2];
  CHECK(pipe2(channel, O_NONBLOCK) == 0);
  pid_t child = fork();
  if (child == 0) {
    pthread_t other = spawn(busy_thread, 80);
    while (read(channel[0], &status, 1) != 1) work(500);
    join(other);
    _exit(7);
  }
  for (int i = 0; i < 20; i++) {
    busy(3);
    CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
    CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP);
    busy(2);
    CHECK(kill(child, SIGCONT) == 0);
  }
  CHECK(write(channel[1], "x", 1) == 1 && reap(child) == 7);
  return ok();
}
