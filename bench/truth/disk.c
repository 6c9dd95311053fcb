/* Each item waits for the disk. /var/tmp is used because /tmp is often in memory.
 * A flush straight after another is cheaper, so the real change skips whole items' flushes. */
#include "truth.h"
#include <fcntl.h>

int main(void) {
  static const char block[4096] = {1};
  int file = open("/var/tmp", O_TMPFILE | O_WRONLY, 0600);
  truth_begin();
  for (long due = 0;; due %= 100) {
    WORK(compute, 500);
    if ((due += SIZED(flush, 100)) >= 100) MUST(pwrite(file, block, 4096, 0) > 0 && !fsync(file));
    truth_item();
  }
}
