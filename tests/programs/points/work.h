#pragma once

/* Arithmetic that the compiler keeps, about a microsecond for each unit. A macro, so that it is no
 * function to rival its caller as a point. */
#define work(units)                                                                                \
  for (unsigned long x_ = 1, n_ = (unsigned long)(units)*750; n_; n_--) {                          \
    x_ = x_ * 6364136223846793005U + 1;                                                            \
    __asm__ volatile("" : "+r"(x_));                                                               \
  }
