/* Inlined calls, a clone, a cold part and an unused function. Tests find lines by their marks. */
#include "mix.h"

#include <stdio.h>
#include <stdlib.h>

/* Larger than the address at which code starts, so its rows overlap real ones once discarded. */
void unused(void) {
  __asm__ volatile(".skip 16384"); /* discarded */
  sink = 1;
}

static __attribute__((noinline)) unsigned cloned(unsigned rounds, unsigned step) {
  unsigned total = 0;
  for (unsigned i = 0; i < rounds; i++) {
    total += mix_twice(i * step); /* inlined call */
    /* comment */
    sink = total; /* after comment */
  }
  return total;
}

int main(int argc, char **argv) {
  if (!argv[0]) abort();
  printf("%u\n", cloned((unsigned)argc * 10, 3) + other((unsigned)argc));
  return 0;
}
