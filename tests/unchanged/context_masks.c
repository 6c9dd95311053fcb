/* Each context of swapcontext has its own mask, and may move to another thread. */
#include "unchanged.h"
#include <ucontext.h>

static ucontext_t inside, outside;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void coroutine(void) {
  for (;;) {
    pthread_mutex_lock(&lock);
    busy(3);
    pthread_mutex_unlock(&lock);
    CHECK(is_blocked(SIGTRAP) && is_blocked(SIGPROF) && is_blocked(SIGUSR1));
    CHECK(!is_pending(SIGTRAP) && !is_pending(SIGPROF));
    swapcontext(&inside, &outside);
  }
}

static void *resume(void *unused) {
  CHECK(swapcontext(&outside, &inside) == 0);
  busy(2);
  CHECK(!is_blocked(SIGTRAP) && !is_blocked(SIGPROF) && !is_blocked(SIGUSR1));
  return NULL;
}

int main(void) {
  static char stack[32 << 10];
  getcontext(&inside);
  inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  sigfillset(&inside.uc_sigmask);
  makecontext(&inside, coroutine, 0);
  for (int i = 0; i < 10; i++) {
    resume(NULL);
    join(spawn(resume, 0));
  }
  return ok();
}
