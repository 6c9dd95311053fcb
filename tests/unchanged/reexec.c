/* A program replaces itself through every form of exec, from any thread. */
#include "unchanged.h"

static char *self;

static void *replace(void *step) {
  char next[16];
  sprintf(next, "%d", (int)(long)step + 1);
  char *words[] = {self, next, NULL};
  busy(8);
  CHECK(execv("/nonexistent", words) == -1 && errno == ENOENT);
  busy(4);
  switch ((long)step % 9) {
  case 0:
    execl(self, self, next, NULL);
    break;
  case 1:
    execlp(self, self, next, NULL);
    break;
  case 2:
    execle(self, self, next, NULL, environ);
    break;
  case 3:
    execv(self, words);
    break;
  case 4:
    execvp(self, words);
    break;
  case 5:
    execvpe(self, words, environ);
    break;
  case 6:
    execve(self, words, environ);
    break;
  case 7:
    fexecve(open(self, O_RDONLY | O_CLOEXEC), words, environ);
    /* Debian's 5.10.0-32 refuses every one. A run without the profiler then has to say so too. */
    dprintf(1, "fexecve: %m\n");
    execv(self, words);
    break;
  default:
    execveat(AT_FDCWD, self, words, environ, 0);
  }
  CHECK(!"returned");
}

int main(int argc, char **argv) {
  long step = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
  self = argv[0];
  CHECK(!is_blocked(SIGTRAP) && !is_blocked(SIGPROF) && dup(0) == 3 && close(3) == 0);
  if (step == 18) return ok();
  spawn(step % 2 ? replace : busy_thread, step % 2 ? step : 10000);
  if (step % 2) busy(10000);
  replace((void *)step);
}
