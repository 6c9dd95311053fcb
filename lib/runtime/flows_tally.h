/* Exact counting in the stage's lanes, for one atomic operation however much is counted. */
#pragma once

#include "runtime/flows_slots.h"

struct tally {
  struct stage_flow_lane *lane;
  bool alone;
};

/* A process that dies before tally_close only makes its CPU's counting a little slower. */
static inline struct tally tally_open(struct stage_flows *flows, uint32_t cpu) {
  struct tally tally = {&flows->lanes[cpu % STAGE_FLOW_LANES], true};
  if (atomic_exchange_explicit(&tally.lane->taken, 1, memory_order_acquire))
    tally = (struct tally){&flows->lanes[STAGE_FLOW_LANES], false};
  if (!RELAXED_LOAD(tally.lane->used)) RELAXED_STORE(tally.lane->used, 1);
  return tally;
}

static inline void tally_close(struct tally tally) {
  if (tally.alone) atomic_store_explicit(&tally.lane->taken, 0, memory_order_release);
}

/* `counter` is in the tally's lane, and of any width. */
#define TALLY_ADD(tally, counter, amount)                                                          \
  ((tally).alone ? RELAXED_STORE(counter, RELAXED_LOAD(counter) + (amount))                        \
                 : (void)atomic_fetch_add_explicit(&(counter), amount, memory_order_relaxed))

static inline void tally_duration(struct tally tally, struct stage_histogram *histogram,
                                  duration_ns duration) {
  uint32_t bucket = bucket_of(duration);
  TALLY_ADD(tally, histogram->buckets[bucket], 1);
  TALLY_ADD(tally, histogram->total_ns, (uint64_t)duration);
  TALLY_ADD(tally, histogram->count, 1);
}
