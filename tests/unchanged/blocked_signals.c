/* A blocked signal stays pending, with its details, for whichever call collects it. */
#include "unchanged.h"
#include <poll.h>
#include <sys/signalfd.h>

static volatile sig_atomic_t value;

static void note(int number, siginfo_t *info, void *context) { value = info->si_value.sival_int; }

static void send_and_work(int number, int payload) {
  CHECK(sigqueue(getpid(), number, (union sigval){.sival_int = payload}) == 0);
  busy(4);
  CHECK(is_pending(number) && value != payload);
}

static void collect(int number) {
  sigset_t set = only(number), none;
  siginfo_t info;
  struct signalfd_siginfo record;
  sigemptyset(&none);
  sigaction(number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
  change_mask(SIG_BLOCK, number);
  busy(10);

  send_and_work(number, 1);
  CHECK(sigwaitinfo(&set, &info) == number && info.si_value.sival_int == 1);
  send_and_work(number, 2);
  int descriptor = signalfd(-1, &set, SFD_NONBLOCK);
  CHECK(read(descriptor, &record, sizeof record) == sizeof record && record.ssi_int == 2);
  busy(4);
  CHECK(read(descriptor, &record, sizeof record) == -1 && close(descriptor) == 0);
  send_and_work(number, 3);
  CHECK(sigsuspend(&none) == -1 && value == 3 && is_blocked(number));
  send_and_work(number, 4);
  CHECK(ppoll(NULL, 0, NULL, &none) == -1 && value == 4);
  send_and_work(number, 5);
  change_mask(SIG_UNBLOCK, number);
  CHECK(value == 5 && !is_pending(number));
}

int main(void) {
  with_each_signal(collect);
  return ok();
}
