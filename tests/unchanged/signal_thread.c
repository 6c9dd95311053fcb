/* A signal for the process goes to the one thread that waits for it, or has it unblocked. */
#include "unchanged.h"
#include <semaphore.h>

static sem_t ready;
static volatile sig_atomic_t handled_by;

static void note(int number) { handled_by = gettid(); }

static void *wait_for(void *number) {
  sigset_t set = only((int)(long)number);
  int received = 0;
  CHECK(sigwait(&set, &received) == 0 && received == (long)number);
  return NULL;
}

static void *handle(void *number) {
  change_mask(SIG_UNBLOCK, (int)(long)number);
  sem_post(&ready);
  while (!handled_by) work(100);
  CHECK(handled_by == gettid());
  return NULL;
}

static void send_to_process(int number) {
  signal(number, note);
  change_mask(SIG_BLOCK, number);
  /* These come before the thread has started. */
  for (int i = 0; i < 20; i++) {
    pthread_t thread = spawn(wait_for, number);
    kill(getpid(), number);
    join(thread);
  }
  for (int i = 0; i < 3; i++) {
    pthread_t thread = spawn(wait_for, number);
    busy(4);
    kill(getpid(), number);
    join(thread);

    handled_by = 0;
    thread = spawn(handle, number);
    CHECK(sem_wait(&ready) == 0);
    busy(4);
    kill(getpid(), number);
    join(thread);
  }
}

int main(void) {
  sem_init(&ready, 0, 0);
  with_each_signal(send_to_process);
  return ok();
}
