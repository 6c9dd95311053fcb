/* A wrapper leaves it to the kernel to refuse a pointer that cannot be read. */
#include "unchanged.h"

#include <sys/mman.h>

int main(void) {
  busy(100);
  struct timespec *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(nanosleep(unreadable, NULL) == -1 && errno == EFAULT);
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, unreadable, NULL) == EFAULT);
  return ok();
}
