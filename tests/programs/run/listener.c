/* Prints the number of each signal that it gets, and exits with 7 after SIGTERM. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  sigset_t wanted;
  sigfillset(&wanted);
  sigdelset(&wanted, SIGTSTP);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("ready %d\n", getpid());
  for (int number = 0; number != SIGTERM;) {
    number = sigwaitinfo(&wanted, NULL);
    if (number > 0) printf("got %d\n", number);
  }
  return 7;
}
