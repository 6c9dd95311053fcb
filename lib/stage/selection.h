/* How the conductor tells the runtime which time belongs to the selected target. Both tables are
 * open hash tables of single words, so a reader never waits and never sees half an entry. */
#pragma once

#include "stage/ledger.h"
#include "stage/modules.h"

#include <stdbool.h>

enum { STAGE_RATES = 1 << 13, STAGE_ROLES = 1 << 17, STAGE_PROBES = 8 };

static inline uint64_t stage_mix(uint64_t value) {
  value *= UINT64_C(0x9e3779b97f4a7c15);
  return value ^ value >> 29;
}

/* A segment is the code from one wrapped call or point to the next, named by where it starts. */
struct segment_key {
  uint32_t general;  /* the call site, and the thread's start routine */
  uint32_t specific; /* the same, with the thread and the depth of its stack */
};

/* Segments are cut into parts by age: under 128 µs, then doubling. Other parts are not ages. */
enum segment_part {
  PART_AGES = 8,
  PART_ASLEEP = PART_AGES, /* off the CPU, for a timer or a disk */
  PART_UNREAD,             /* credited by sample, at an address that has no role yet */
  PART_ANY,                /* only says that some part of the segment has a rate */
  PART_NONE,               /* credited by sample, or never */
};

static inline duration_ns part_end_ns(uint32_t age_part) { return 128 * MICROSECOND << age_part; }

/* A rate is the share of a part's time that is the target's, in units of 1 / RATE_ONE. */
enum { RATE_BITS = 16, RATE_ONE = 1 << 15, RATE_MISSING = -1 };

static inline uint64_t rate_tag(uint32_t key, uint32_t part) {
  return ((uint64_t)key << 8 | (part + 1)) << RATE_BITS;
}

static inline int32_t rate_find(const _Atomic uint64_t *rates, uint64_t tag) {
  uint64_t slot = stage_mix(tag >> RATE_BITS);
  for (int probe = 0; probe < STAGE_PROBES; probe++) {
    uint64_t entry = LOAD(rates[(slot + probe) % STAGE_RATES]);
    if (!entry) break;
    if ((entry ^ tag) >> RATE_BITS == 0) return (int32_t)ns_min((uint16_t)entry, RATE_ONE);
  }
  return RATE_MISSING;
}

/* What a walk outwards from a sample does at an address. */
enum role { ROLE_UNREAD, ROLE_PASS, ROLE_STOP, ROLE_SELECTED };
enum { ROLE_SHIFT = 62 };

static inline uint64_t role_entry(code_address address, enum role role) {
  return address | (uint64_t)role << ROLE_SHIFT;
}

static inline enum role role_find(const _Atomic uint64_t *roles, code_address address) {
  uint64_t slot = stage_mix(address);
  for (int probe = 0; probe < STAGE_PROBES; probe++) {
    uint64_t entry = LOAD(roles[(slot + probe) % STAGE_ROLES]);
    if (!entry) break;
    if (entry << 2 == address << 2) return (enum role)(entry >> ROLE_SHIFT);
  }
  return ROLE_UNREAD;
}

struct stage_selection {
  _Atomic uint64_t rates[STAGE_RATES];
  _Atomic uint64_t roles[STAGE_ROLES];
};

/* Credit that one thread is earning now, but releases only at its next sample or call. */
struct stage_forecast {
  alignas(CACHE_LINE) _Atomic uint32_t sequence; /* odd while it is written */
  _Atomic uint32_t thread;                       /* 0 if there is no forecast */
  _Atomic uint32_t general, specific, asleep;
  _Atomic duration_ns settled_ns, age_ns, horizon_ns;
  _Atomic instant_ns since_ns;
};
