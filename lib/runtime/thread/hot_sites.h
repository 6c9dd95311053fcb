/* Keeps the cost of wrappers low in threads that make very many calls: a site that they call often
 * becomes hot, and then does nothing unless the call really blocks. Reads no clock. */
#pragma once

#include "runtime/thread/thread.h"

#include <string.h>

#define HOT_EPOCH MILLISECOND
enum { BUSY_THREAD_CALLS = 64, HOT_SITE_CALLS = 8 }; /* per epoch */

/* A site may take this slot or its neighbour, so that two hot sites do not evict each other. */
static inline uint32_t hot_slot(const void *site) {
  return (uint32_t)(uintptr_t)site * 0x9e3779b1U >> 24;
}

static inline bool hot_sites_has(const struct hot_sites *hot, const void *site) {
  uint32_t slot = hot_slot(site), tag = (uint32_t)(uintptr_t)site;
  return hot->sites[slot] == tag || hot->sites[slot ^ 1] == tag;
}

static inline bool hot_sites_thread_is_busy(const struct hot_sites *hot) {
  return hot->epoch_calls > BUSY_THREAD_CALLS || hot->was_busy;
}

/* Counts a call that took the slow path. Returns whether that made its site hot. */
static inline bool hot_sites_count(struct hot_sites *hot, const void *site, instant_ns now) {
  if (now - hot->epoch_ns > HOT_EPOCH) {
    hot->was_busy = hot->epoch_calls > BUSY_THREAD_CALLS && now - hot->epoch_ns < 4 * HOT_EPOCH;
    hot->epoch_ns = now;
    hot->epoch_calls = 0;
    memset(hot->calls, 0, sizeof hot->calls);
  }
  uint32_t slot = hot_slot(site);
  hot->epoch_calls++;
  if (hot->calls[slot] < HOT_SITE_CALLS) hot->calls[slot]++;
  if (hot->calls[slot] < HOT_SITE_CALLS || !hot_sites_thread_is_busy(hot) ||
      hot_sites_has(hot, site))
    return false;
  hot->sites[hot->sites[slot] ? slot ^ 1 : slot] = (uint32_t)(uintptr_t)site;
  return true;
}

static inline bool hot_sites_any(const struct hot_sites *hot) {
  uint32_t tags = 0;
  for (int i = 0; i < HOT_SITES; i++) tags |= hot->sites[i];
  return tags;
}

static inline void hot_sites_forget(struct hot_sites *hot) {
  memset(hot->sites, 0, sizeof hot->sites);
}
