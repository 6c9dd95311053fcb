/* The buckets of every histogram of durations. Profiles store bucket numbers, so this is fixed.
 * Below 64 ns a bucket is 1 ns wide; above, each doubling is cut into 32, up to 73 minutes. */
#pragma once

#include "common/units.h"

enum {
  BUCKET_CUT_BITS = 5,
  BUCKET_CUTS = 1 << BUCKET_CUT_BITS,
  BUCKET_RANGE_BITS = 42,
  BUCKETS = (BUCKET_RANGE_BITS - BUCKET_CUT_BITS + 1) * BUCKET_CUTS,
};

/* Durations out of range fall in the first or the last bucket. */
static inline uint32_t bucket_of(duration_ns duration) {
  uint64_t value = (uint64_t)ns_clamp(duration, 0, (INT64_C(1) << BUCKET_RANGE_BITS) - 1);
  uint32_t shift = (uint32_t)(63 - BUCKET_CUT_BITS - __builtin_clzll(value | BUCKET_CUTS));
  return shift * BUCKET_CUTS + (uint32_t)(value >> shift);
}

/* The least duration in a bucket. `bucket` may be BUCKETS, for the end of the last. */
static inline duration_ns bucket_start(uint32_t bucket) {
  if (bucket < BUCKET_CUTS) return bucket;
  uint32_t doublings = (uint32_t)ns_clamp(bucket / BUCKET_CUTS - 1, 0, BUCKET_RANGE_BITS);
  return (duration_ns)(BUCKET_CUTS + bucket % BUCKET_CUTS) << doublings;
}

/* The duration at `share` (0 to 1) of the way through a bucket. */
static inline double bucket_point(uint32_t bucket, double share) {
  duration_ns least = bucket_start(bucket), most = bucket_start(bucket + 1) - 1;
  return (double)least + (double)(most - least) * share;
}
