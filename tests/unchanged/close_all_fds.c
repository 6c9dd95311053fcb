/* Descriptors closed wholesale and reused are not written to or closed. */
#include "unchanged.h"

static void *bystander(void *barrier) {
  busy(50);
  pthread_barrier_wait(barrier);
  pthread_barrier_wait(barrier);
  busy(100);
  return NULL;
}

int main(void) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t other = spawn(bystander, (long)&barrier);
  pthread_barrier_wait(&barrier);

  /* As copies of stdout, the new descriptors show up any stray write. */
  closefrom(3);
  for (int fd = 3; fd < 900; fd++) CHECK(dup(1) == fd);

  pthread_barrier_wait(&barrier);
  busy(150);
  join(other);
  join(spawn(busy_thread, 100));
  for (int fd = 3; fd < 900; fd++) CHECK(fcntl(fd, F_GETFD) == 0);
  return ok();
}
