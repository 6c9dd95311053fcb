/* C11 threads, which bypass the pthread names, keep their results and their masks. */
#include "unchanged.h"
#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static int turn;

static int play(void *index) {
  CHECK(is_blocked(SIGTRAP) && is_blocked(SIGPROF));
  for (int i = 0; i < 200; i++) {
    CHECK(mtx_lock(&lock) == thrd_success);
    while (turn % 2 != (long)index) CHECK(cnd_wait(&changed, &lock) == thrd_success);
    work(200);
    turn++;
    CHECK(cnd_signal(&changed) == thrd_success && mtx_unlock(&lock) == thrd_success);
  }
  CHECK(thrd_sleep(&(struct timespec){0, 100000}, NULL) == 0);
  if (index) thrd_exit(-5);
  return -6;
}

int main(void) {
  thrd_t threads[2];
  mtx_init(&lock, mtx_plain);
  cnd_init(&changed);
  change_mask(SIG_BLOCK, SIGTRAP);
  change_mask(SIG_BLOCK, SIGPROF);
  busy(20);
  for (long i = 0; i < 2; i++) CHECK(thrd_create(&threads[i], play, (void *)i) == thrd_success);
  for (int i = 0, result = 0; i < 2; i++)
    CHECK(thrd_join(threads[i], &result) == thrd_success && result == i - 6);
  return ok();
}
