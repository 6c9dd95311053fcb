/* Which connections have their requests counted, and what was seen of them. Ports are bits; bit 0
 * stands for every Unix socket. */
#pragma once

#include "stage/ledger.h"

#include <stdbool.h>

enum { STAGE_PORTS = 1 << 16, UNIX_PORT = 0, STAGE_HELD_REQUESTS = 4 };

enum requests_wish {
  REQUESTS_OFF,
  REQUESTS_UNLESS_MARKED, /* only if the program turns out to have no points of its own */
  REQUESTS_ASKED
};

/* Why one turn may be more than one request. */
enum requests_batching {
  BATCHING_PIPELINED = 1 << 0,
  BATCHING_HTTP2 = 1 << 1,
  BATCHING_HTTP2_OFFERED = 1 << 2
};

struct port_set {
  _Atomic uint8_t bits[STAGE_PORTS / 8];
};

struct stage_requests {
  alignas(CACHE_LINE) _Atomic uint32_t serving; /* some socket may be one to count */
  _Atomic uint32_t wish;                        /* enum requests_wish */
  _Atomic uint32_t point;                       /* plus one; 0 until it is made */
  _Atomic uint32_t batching;                    /* of enum requests_batching */
  _Atomic uint32_t uncounted; /* connections whose descriptors were too high to follow */
  _Atomic uint32_t held;      /* replies made before the point was */
  _Atomic duration_ns held_ns[STAGE_HELD_REQUESTS]; /* their latencies, plus one, until counted */
  struct port_set unwanted, listening, answered;
};

static inline bool port_set_has(const struct port_set *set, uint16_t port) {
  return LOAD(set->bits[port / 8]) >> port % 8 & 1;
}

static inline void port_set_add(struct port_set *set, uint16_t port) {
  if (!port_set_has(set, port)) atomic_fetch_or(&set->bits[port / 8], 1U << port % 8);
}
