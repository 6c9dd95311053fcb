/* What the programs that test `causal run` share. */
#pragma once

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#ifndef TURNS
#define TURNS 300000
#endif

/* A macro, so that its time belongs to the line that uses it. */
#define WORK()                                                                                     \
  for (int turn = 0; turn < TURNS; turn++) __asm__ volatile("")

static inline void announce(const char *name) { close(open(name, O_WRONLY | O_CREAT, 0666)); }

/* The limit ends a program whose test has died. */
static inline int goes_on(void) {
  static time_t began;
  if (!began) began = time(NULL);
  return access("stop", F_OK) != 0 && time(NULL) - began < 120;
}
