/* Counts visits to progress points, and stamps the edges of each experiment's window. */
#pragma once

#include "runtime/thread/thread.h"

#define NO_POINT UINT32_MAX

/* The index of the point with that name and kind, made if need be; NO_POINT if there is no room. */
uint32_t points_find(const char *name, enum stage_point_kind kind);

bool points_match_thread(const char *pattern);

/* Whether the calling thread is within a point's limit, which is "" for none. */
static inline bool points_admit_thread(const char *pattern) {
  return LIKELY(!*pattern) || points_match_thread(pattern);
}

/* Counts visits whose time is not known. */
static inline void points_add(uint32_t index, uint64_t visits) {
  struct stage_point *point = &the_stage->points[index];
  if (points_admit_thread(point->thread)) ADD(point->visits, visits);
}

/* The rest need the thread's guard up. */

/* Stamps an edge of the point `work`, if one is due. */
void points_stamp_work(const struct thread *thread, uint64_t cycles);

/* Hands in the visits gathered so far, before the thread blocks or exits. */
void points_flush(struct thread *thread);

/* Counts visits that were made by the time that the thread was last seen. */
void points_count(const struct thread *thread, uint32_t point, uint64_t visits);

/* The same, for a request that began or ended. */
void points_count_request(const struct thread *thread, uint32_t point, bool ends);

void points_read_counters(struct thread *thread);

/* Notices visits that the program has counted by itself. */
static inline void points_poll_counters(struct thread *thread) {
  if (UNLIKELY(LOAD(the_stage->status.counted_points))) points_read_counters(thread);
}
