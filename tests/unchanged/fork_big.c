/* fork completes even though it takes longer than a sampling period. */
#include "unchanged.h"
#include <sys/mman.h>

int main(void) {
  size_t size = 1 << 30;
  char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += 4096) memory[at] = 5;
  for (int i = 0; i < 3; i++) {
    busy(30);
    pid_t child = fork();
    if (child == 0) _exit(memory[size / 2]);
    CHECK(reap(child) == 5);
  }
  return ok();
}
