#pragma once

/* Arithmetic that the compiler keeps, about a microsecond for each unit. */
__attribute__((always_inline)) static inline void work(long units) {
  for (unsigned long x = 1, n = (unsigned long)units * 750; n; n--) {
    x = x * 6364136223846793005U + 1;
    __asm__ volatile("" : "+r"(x));
  }
}
