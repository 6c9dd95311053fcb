/* Each item waits for the disk. /var/tmp is used because /tmp is often in memory. */
#include "truth.h"
#include <fcntl.h>

int main(void) {
  static const char block[4096] = {1};
  int file = open("/var/tmp", O_TMPFILE | O_WRONLY, 0600);
  truth_begin();
  for (;;) {
    WORK(compute, 1500);
    for (long n = SIZED(flush, 4); n; n--) MUST(pwrite(file, block, 4096, 0) > 0 && !fsync(file));
    truth_item();
  }
}
