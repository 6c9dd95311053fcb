/* The program's own signal restarts or interrupts a call, as its handler asked. */
#include "unchanged.h"
#include <semaphore.h>

static int channel[2];
static pthread_t main_thread;
static _Atomic int done;

static void nothing(int number) {}

static void *pester(void *number) {
  for (int i = 0; i < 20 && !done; i++) {
    busy(1);
    pthread_kill(main_thread, (int)(long)number);
  }
  return NULL;
}

static void *pester_then_write(void *number) {
  pester(number);
  CHECK(write(channel[1], "x", 1) == 1);
  return NULL;
}

static void *pester_until_done(void *number) {
  while (!done) pester(number);
  return NULL;
}

static void interrupt(int number) {
  char byte = 0;
  done = 0;
  sigaction(number, &(struct sigaction){.sa_handler = nothing, .sa_flags = SA_RESTART}, NULL);
  pthread_t thread = spawn(pester_then_write, number);
  CHECK(read(channel[0], &byte, 1) == 1);
  join(thread);

  sigaction(number, &(struct sigaction){.sa_handler = nothing}, NULL);
  thread = spawn(pester_until_done, number);
  sem_t never;
  struct timespec left = {0};
  sem_init(&never, 0, 0);
  CHECK(read(channel[0], &byte, 1) == -1 && errno == EINTR);
  CHECK(sem_wait(&never) == -1 && errno == EINTR);
  CHECK(nanosleep(&(struct timespec){100, 0}, &left) == -1 && errno == EINTR && left.tv_sec > 80);
  CHECK(sleep(100) > 80);
  done = 1;
  join(thread);
}

int main(void) {
  main_thread = pthread_self();
  CHECK(pipe(channel) == 0);
  with_each_signal(interrupt);
  return ok();
}
