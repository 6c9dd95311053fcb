/* Time units, and the arithmetic that every part needs on them. */
#pragma once

#include <stdint.h>
#include <time.h>

typedef int64_t duration_ns;
typedef int64_t instant_ns; /* on CLOCK_MONOTONIC, unless its name says otherwise */

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline duration_ns ns_min(duration_ns a, duration_ns b) { return a < b ? a : b; }
static inline duration_ns ns_max(duration_ns a, duration_ns b) { return a > b ? a : b; }

static inline duration_ns ns_clamp(duration_ns value, duration_ns low, duration_ns high) {
  return ns_min(ns_max(value, low), high);
}

static inline duration_ns ns_from_timespec(struct timespec time) {
  return time.tv_sec * SECOND + time.tv_nsec;
}

static inline struct timespec ns_to_timespec(duration_ns time) {
  return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

static inline instant_ns clock_read(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return ns_from_timespec(time);
}

static inline instant_ns clock_now(void) { return clock_read(CLOCK_MONOTONIC); }
