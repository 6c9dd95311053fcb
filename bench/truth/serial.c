/* One thread: its own code, a call into libc, and time in the kernel. */
#include "truth.h"
#include <fcntl.h>

static char sink[1 << 14];

int main(void) {
  int zero = open("/dev/zero", O_RDONLY);
  unsigned seed = 1;
  truth_begin();
  for (;;) {
    WORK(own, 800);
    for (long n = SIZED(libc, 150000); n; n--) rand_r(&seed);
    for (long n = SIZED(kernel, 700); n; n--) MUST(read(zero, sink, sizeof sink) >= 0);
    truth_item();
  }
}
