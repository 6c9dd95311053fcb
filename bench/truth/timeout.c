/* As sleeper.c, but the sleep is a wait that times out. argv[1] is poll or cond. */
#include "truth.h"
#include <poll.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void *background(void *unused) {
  for (;;) {
    WORK(decoy, 1000);
  }
  return unused;
}

static struct timespec *in_micros(long micros) {
  static struct timespec when;
  clock_gettime(CLOCK_REALTIME, &when);
  long nanos = when.tv_nsec + micros * 1000;
  when = (struct timespec){when.tv_sec + nanos / 1000000000, nanos % 1000000000};
  return &when;
}

int main(int argc, char **argv) {
  int polls = !strcmp(truth_argument(argc, argv, "poll"), "poll");
  pthread_mutex_lock(&lock);
  truth_begin();
  spawn(background, 0);
  for (;;) {
    WORK(compute, 1500);
    if (polls) poll(NULL, 0, SIZED(poll, 4));
    while (!polls && !pthread_cond_timedwait(&never, &lock, in_micros(SIZED(cond, 4000)))) continue;
    truth_item();
  }
}
