/* Holds an io_uring that no wrapper saw it make, and works until the file `stop` exists. */
#include <causal.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  char parameters[120] = {0};
  if (syscall(SYS_io_uring_setup, 1, parameters) < 0) return 77;
  while (access("stop", F_OK) != 0) {
    for (int i = 0; i < 1000000; i++) __asm__ volatile("");
    CAUSAL_PROGRESS;
  }
  return 0;
}
