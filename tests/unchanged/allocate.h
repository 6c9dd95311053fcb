/* Threads that allocate heavily and free each other's blocks. */
#pragma once
#include "unchanged.h"
#include <stdatomic.h>

static size_t *_Atomic slots[1024];

static void *allocate(void *index) {
  unsigned seed = (long)index;
  for (int i = 0; i < 40000; i++) {
    size_t words = 2 + rand_r(&seed) % (i % 64 ? 256 : 65536);
    size_t *block = malloc(words * sizeof *block);
    CHECK(block);
    block[0] = block[words - 1] = words;
    block = atomic_exchange(&slots[rand_r(&seed) % 1024], block);
    CHECK(!block || block[block[0] - 1] == block[0]);
    free(block);
    if (i % 16 == 0) work(10);
  }
  return NULL;
}

static inline void allocate_in_waves(int waves) {
  while (waves--) together(4, allocate);
}
