/* Stands for libc's, on a machine so slow that a sample falls due during each call. */
#include "unchanged.h"
#include <sys/syscall.h>

int sigpending(sigset_t *pending) {
  busy(12);
  sigemptyset(pending);
  return (int)syscall(SYS_rt_sigpending, pending, NSIG / 8);
}
