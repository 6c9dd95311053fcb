/* Many durations in bounded room. Only the buckets in use take memory. */
#pragma once

#include "common/buckets.h"

#include <glib.h>

struct histogram_entry {
  uint32_t bucket; /* below BUCKETS */
  int64_t count;   /* above 0 */
};

struct histogram {
  int64_t count;        /* the sum of the entries' */
  duration_ns total_ns; /* of the durations themselves, so that the mean is exact */
  GArray *entries;      /* of struct histogram_entry, by rising bucket */
};

struct histogram *histogram_new(void);
void histogram_free(struct histogram *histogram); /* accepts NULL */

/* Sums stop at the limits of their type. */
void histogram_add(struct histogram *histogram, duration_ns duration);
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* Leaves `total_ns` to the caller. Does nothing unless `count` is above 0. */
void histogram_add_bucket(struct histogram *histogram, uint32_t bucket, int64_t count);

/* The duration that a share `quantile` (0 to 1) of them stay below, to within a bucket's width of
 * about 3%. 0 if there are none. */
double histogram_quantile(const struct histogram *histogram, double quantile);

/* `a + b`, stopping at the limits: for totals that a file or the program may have made huge. */
static inline int64_t sum_capped(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? INT64_MAX : INT64_MIN;
}
