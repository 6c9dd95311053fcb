/* A program with no signal handlers never sees EINTR from a blocking call. */
#include "unchanged.h"
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>

static sem_t turn[2];

static void *player(void *index) {
  long self = (long)index;
  int epoll = epoll_create1(0), zero = open("/dev/zero", O_RDONLY);
  struct epoll_event event;
  char block[64 << 10];
  for (int i = 0; i < 2200; i++) {
    work(50);
    for (int j = 0; j < 8; j++) CHECK(read(zero, block, sizeof block) == sizeof block);
    CHECK(nanosleep(&(struct timespec){0, 5000}, NULL) == 0);
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 5}) == 0);
    CHECK(poll(NULL, 0, i % 50 == 0) == 0);
    CHECK(epoll_wait(epoll, &event, 1, i % 50 == 25) == 0);
    CHECK(sem_post(&turn[!self]) == 0);
    CHECK(sem_wait(&turn[self]) == 0);
  }
  return NULL;
}

int main(void) {
  prctl(PR_SET_TIMERSLACK, 1000L);
  sem_init(&turn[0], 0, 0);
  sem_init(&turn[1], 0, 0);
  together(2, player);
  return ok();
}
