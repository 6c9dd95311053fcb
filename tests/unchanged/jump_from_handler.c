// build: -D_FORTIFY_SOURCE=2
/* siglongjmp leaves a handler, and the call that it interrupted, with the saved mask. */
#include "unchanged.h"
#include <semaphore.h>
#include <setjmp.h>
#include <sys/time.h>

static sigjmp_buf target;

static void jump(int number) { siglongjmp(target, 1); }

static void restore_masks(int number) {
  signal(number, jump);
  for (volatile int i = 0; i < 3; i++) {
    busy(2);
    if (!sigsetjmp(target, 1)) CHECK(raise(number) == 0 && !"returned");
    CHECK(!is_blocked(number));
  }
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  if (!sigsetjmp(target, 1)) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    siglongjmp(target, 1);
  }
  busy(5);
  CHECK(is_blocked(number) && !is_pending(number));
  sigprocmask(SIG_SETMASK, &before, NULL);
}

static void leave_calls(void) {
  static sem_t never;
  sem_init(&never, 0, 0);
  signal(SIGALRM, jump);
  for (volatile int i = 0; i < 90; i++) {
    if (sigsetjmp(target, 1)) continue;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1500}}, NULL);
    if (i % 3 == 0) sem_wait(&never);
    if (i % 3 == 1) sleep(100);
    for (;;) work(10);
  }
}

int main(void) {
  with_each_signal(restore_masks);
  leave_calls();
  busy(20);
  return ok();
}
