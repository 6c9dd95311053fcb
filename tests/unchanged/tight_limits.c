/* A program that has run out of descriptors, locked memory and queued signals goes on. */
#include "unchanged.h"
#include <sys/resource.h>

static void work_within(int resource, rlim_t limit) {
  CHECK(setrlimit(resource, &(struct rlimit){limit, limit}) == 0);
  pthread_t other = spawn(busy_thread, 25);
  busy(25);
  join(other);
}

int main(void) {
  busy(20);
  work_within(RLIMIT_FSIZE, 0);
  work_within(RLIMIT_MEMLOCK, 0);
  work_within(RLIMIT_NOFILE, 3);
  work_within(RLIMIT_SIGPENDING, 0);
  return ok();
}
