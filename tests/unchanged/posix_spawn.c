/* posix_spawn reports success and failure, and no other children appear. */
#include "unchanged.h"
#include <spawn.h>

int main(void) {
  char *echo[] = {"echo", "ok", NULL};
  pthread_t other = spawn(busy_thread, 300);
  for (int i = 0; i < 10; i++) {
    pid_t child;
    busy(30);
    CHECK(posix_spawnp(&child, "echo", NULL, NULL, echo, environ) == 0);
    CHECK(reap(child) == 0);
    CHECK(posix_spawn(&child, "/nonexistent", NULL, NULL, echo, environ) == ENOENT);
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
  }
  join(other);
  return 0;
}
