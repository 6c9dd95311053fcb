/* Progress points, and what they stood at when an experiment began and ended measuring. */
#pragma once

#include "stage/ledger.h"

enum { STAGE_POINTS = 256, STAGE_NAME_BYTES = 256, STAGE_LIMIT_BYTES = 64 };

enum stage_point_kind { STAGE_POINT_FREE, STAGE_POINT_THROUGHPUT, STAGE_POINT_LATENCY };

/* Taken at the first visit after a set time, so a window always holds whole periods. */
struct stage_edge {
  _Atomic uint32_t claimed, experiment; /* the second is set once the fields below are */
  uint64_t visits;
  uint64_t cost_ns; /* virtual time; for latency, its integral over the requests in flight */
  instant_ns wall_ns;
  duration_ns credit_ns;
  uint32_t paced; /* the visitor keeps to the real clock */
  uint32_t visitor_kind;
  uint64_t cycles; /* of `work`, if the end of one set this edge; else 0 */
  uint64_t worked_ns[STAGE_KINDS];
};

/* More than any window holds, so that one with two leaders shows. */
#define NEW_LEADER_CYCLES (UINT64_C(1) << 32)

/* The layout of Coz's counters, which programs built with coz.h increment by themselves. */
struct stage_counter {
  _Atomic uint64_t count;
  uint64_t unused;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): busy fields have cache lines apart */
struct stage_point {
  alignas(CACHE_LINE) _Atomic uint64_t visits; /* for latency, the ends */
  _Atomic uint64_t begins;
  _Atomic uint64_t balance_ns; /* the sum of the ends' times, less the sum of the begins' */
  _Atomic int32_t poller;      /* the thread that is reading the two counters, or 0 */
  struct stage_edge opening, closing;
  struct stage_edge latest; /* stands in for `closing` if the program ends first */
  _Atomic instant_ns latest_due_ns;
  alignas(CACHE_LINE) struct stage_counter counted_visits, counted_begins;
  alignas(CACHE_LINE) _Atomic uint64_t identity; /* a hash of the kind and name; 0 if free */
  _Atomic uint32_t kind;                         /* set once the name is written */
  _Atomic uint32_t counted;                      /* visits arrive through the two counters */
  char thread[STAGE_LIMIT_BYTES]; /* only threads whose names match count; "" for all */
  char name[STAGE_NAME_BYTES];
};
