/* Threads that the C library starts for timers can lock and work; CPU timers are the program's. */
#include "unchanged.h"
#include <semaphore.h>

static sem_t rang;
static volatile sig_atomic_t value;

static void ring(union sigval unused) {
  busy(2);
  sem_post(&rang);
}

static void note(int number, siginfo_t *info, void *context) {
  CHECK(info->si_code == SI_TIMER);
  value = info->si_value.sival_int;
}

static void use_cpu_timer(int number) {
  timer_t timer;
  struct sigevent event = {
      .sigev_notify = SIGEV_SIGNAL, .sigev_signo = number, .sigev_value.sival_int = number};
  sigaction(number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
  CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 10000000}}, NULL) == 0);
  while (value != number) work(100);
  CHECK(timer_delete(timer) == 0);
}

int main(void) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring};
  sem_init(&rang, 0, 0);
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  for (int i = 0; i < 30; i++) {
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL) == 0);
    busy(1);
    CHECK(sem_wait(&rang) == 0);
  }
  with_each_signal(use_cpu_timer);
  return ok();
}
