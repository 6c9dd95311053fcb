/* A known cost, to put on one line of someone else's program.
 * ADDED_COST(name) does as many rounds of arithmetic as the variable COST_name says. */
#pragma once

#include "causal.h"
#include <stdlib.h>

#define ADDED_COST(name)                                                                           \
  do {                                                                                             \
    static long rounds_ = -1;                                                                      \
    if (rounds_ < 0) rounds_ = added_rounds("COST_" #name);                                        \
    for (uint64_t x_ = 1, n_ = (uint64_t)rounds_; n_; n_--) {                                      \
      x_ = x_ * 6364136223846793005u + 1;                                                          \
      __asm__ volatile("" : "+r"(x_));                                                             \
    }                                                                                              \
  } while (0)

static inline long added_rounds(const char *variable) {
  const char *text = getenv(variable);
  return text ? strtol(text, NULL, 10) : 0;
}
