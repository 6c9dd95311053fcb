/* Children made without fork's handlers can work, lock, exit and exec. */
#include "unchanged.h"
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static int child_body(void *execs) {
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  enum { PAGES = 16 };
  char *pages[PAGES];
  /* These take the places of any mappings that were not inherited. */
  for (int i = 0; i < PAGES; i++)
    pages[i] = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_mutex_lock(&lock);
  busy(4);
  pthread_mutex_unlock(&lock);
  CHECK(execl("/nonexistent", "none", NULL) == -1);
  for (int i = 0; i < PAGES; i++) CHECK(pages[i][0] == 0);
  if (execs) execl("/bin/sh", "sh", "-c", "exit 7", NULL);
  _exit(7);
}

int main(void) {
  static char stack[256 << 10];
  pthread_t other = spawn(busy_thread, 150);
  for (long i = 0; i < 16; i++) {
    void *execs = (void *)(i / 4 % 2);
    pid_t child = 0;
    busy(5);
    if (i % 4 == 0) child = _Fork();
    if (i % 4 == 1) child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (i % 4 >= 2)
      child = clone(child_body, stack + sizeof stack,
                    SIGCHLD | (i % 4 == 3 ? CLONE_VM | CLONE_VFORK : 0), execs);
    if (child == 0) child_body(execs);
    CHECK(reap(child) == 7);
  }
  join(other);
  return ok();
}
