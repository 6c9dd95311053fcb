// build: -Wno-deprecated-declarations
/* A signal ends the call that waits for it every time, even if a sample falls inside that call. */
#include "unchanged.h"
#include <poll.h>
#include <sys/epoll.h>

enum { ROUNDS = 3000 };
static volatile sig_atomic_t rings;

static void ring(int number) { rings++; }

static int wait_unblocked(int way, int poller) {
  sigset_t none;
  sigemptyset(&none);
  if (way == 0) return sigsuspend(&none);
  if (way == 1) return sigpause(SIGALRM);
  if (way == 2) return pselect(0, NULL, NULL, NULL, NULL, &none);
  if (way == 3) return ppoll(NULL, 0, NULL, &none);
  return epoll_pwait(poller, &(struct epoll_event){0}, 1, -1, &none);
}

static void suspend_often(void) {
  int poller = epoll_create1(0);
  change_mask(SIG_BLOCK, SIGALRM);
  for (int i = 1; i <= 30 * ROUNDS; i++) {
    work(1);
    CHECK(raise(SIGALRM) == 0 && wait_unblocked(i % 5, poller) == -1 && rings == i);
  }
  change_mask(SIG_UNBLOCK, SIGALRM);
}

static _Atomic int reader, reads;

static int reader_is_asleep(void) {
  char path[64], text[256] = {0};
  sprintf(path, "/proc/self/task/%d/wchan", reader);
  int file = open(path, O_RDONLY);
  if (read(file, text, sizeof text - 1) <= 0) _exit(SKIP);
  close(file);
  return strstr(text, "pipe") != NULL;
}

static void *read_often(void *descriptor) {
  char byte = 0;
  reader = gettid();
  for (; reads < ROUNDS; reads++) {
    work(10);
    CHECK(read((int)(long)descriptor, &byte, 1) == -1 && errno == EINTR);
  }
  return NULL;
}

/* Each read gets one signal, so a read that is wrongly restarted never ends. */
static void interrupt_reads(void) {
  int channel[2];
  CHECK(pipe(channel) == 0);
  pthread_t thread = spawn(read_often, channel[0]);
  time_t give_up = time(NULL) + 30;
  for (int i = 0; i < ROUNDS; i++) {
    while (!reader || reads < i || !reader_is_asleep()) {
      if (time(NULL) > give_up) _exit(i ? 1 : SKIP);
      usleep(10);
    }
    pthread_kill(thread, SIGALRM);
  }
  join(thread);
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ring}, NULL);
  suspend_often();
  interrupt_reads();
  return ok();
}
