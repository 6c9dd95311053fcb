/* clang makes one call of these two, and gives it line 0. */
#include "spin.h"

#include <string.h>

char first[1 << 20], second[1 << 20], third[1 << 20];
volatile int backwards, steps;

__attribute__((noinline)) void step(void) { /* line: step */
  if (backwards)
    memmove(first, second, sizeof first - backwards);
  else
    memmove(third, first, sizeof first - 2);
  steps++;
}

int main(void) {
  /* Reading this clock is a system call, which on some machines costs a good part of a step. */
  while (clock() < CLOCKS_PER_SEC / 5)
    for (int i = 0; i < 100; i++) step();
  return 0;
}
