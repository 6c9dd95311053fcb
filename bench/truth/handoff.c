/* Two sides take turns. argv[1] says how the turn is passed: sem, futex, epoll,
 * spin, or process (a pipe to a forked child). */
#include "truth.h"
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

static char how;
static sem_t sems[2];
static atomic_int turn[2];
static int pipes[2][2], polls[2];

static void pass_to(int side) {
  if (how == 's') sem_post(&sems[side]);
  if (how == 'f' || how == 'b') turn[side] = 1;
  if (how == 'f') syscall(SYS_futex, &turn[side], FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
  if ((how == 'e' || how == 'p') && write(pipes[side][1], "x", 1) != 1) exit(0);
}

static void await(int side) {
  struct epoll_event event;
  char byte;
  if (how == 's')
    while (sem_wait(&sems[side])) {
    }
  if (how == 'b')
    while (!atomic_exchange(&turn[side], 0)) {
    }
  if (how == 'f')
    while (!atomic_exchange(&turn[side], 0))
      syscall(SYS_futex, &turn[side], FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
  if (how == 'e')
    while (epoll_wait(polls[side], &event, 1, -1) < 1) {
    }
  if ((how == 'e' || how == 'p') && read(pipes[side][0], &byte, 1) != 1) exit(0);
}

static void *server(void *unused) {
  for (;;) {
    await(1);
    WORK(serve, 900);
    pass_to(0);
  }
  return unused;
}

int main(int argc, char **argv) {
  how = argc < 2 ? 's' : strcmp(argv[1], "spin") != 0 ? argv[1][0] : 'b';
  for (int side = 0; side < 2; side++) {
    sem_init(&sems[side], 0, 0);
    if (pipe(pipes[side])) abort();
    polls[side] = epoll_create1(0);
    epoll_ctl(polls[side], EPOLL_CTL_ADD, pipes[side][0], &(struct epoll_event){.events = EPOLLIN});
  }
  truth_begin();
  if (how != 'p') {
    spawn(server, 0);
  } else if (fork() == 0) {
    close(pipes[1][1]);
    server(NULL);
  }
  for (;;) {
    WORK(ask, 400);
    pass_to(1);
    await(0);
    truth_item();
  }
}
