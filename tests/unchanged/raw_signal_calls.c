/* Masks and actions set by the system calls themselves do no harm, even across exec. */
#include "unchanged.h"
#include <sys/syscall.h>

int main(int argc, char **argv) {
  uint64_t all = ~UINT64_C(0), before = 0;
  if (argc > 1) {
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all) == 0);
    return ok();
  }
  const uint64_t default_action[4] = {0};
  for (int number = 1; number < 32; number++)
    syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof all);
  for (int i = 0; i < 10; i++) {
    busy(5);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all) == 0);
    busy(5);
    if (i < 9) CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all) == 0);
  }
  execle(argv[0], argv[0], "again", NULL, (char *[]){NULL});
}
