/* The stage: the one mapping that the runtime and the conductor share, and all that they have in
 * common. Pages cost nothing until they are touched. The program may scribble on any of it, so the
 * conductor checks whatever it reads. */
#pragma once

#include "stage/breakpoints.h"
#include "stage/execs.h"
#include "stage/flows.h"
#include "stage/languages.h"
#include "stage/modules.h"
#include "stage/points.h"
#include "stage/requests.h"
#include "stage/ring.h"
#include "stage/sandbox.h"
#include "stage/sites.h"

/* Holds "PID:FD:NONCE:DOOR:KEY:FILTERS" in decimal: the conductor, its descriptor for the stage,
 * `nonce`, the way in that door.h describes, and how many seccomp filters the conductor is under.
 */
#define STAGE_VARIABLE "CAUSAL_STAGE"

enum { STAGE_VERSION = 1 };

enum stage_sampler { SAMPLER_TIMER, SAMPLER_PERF_USER, SAMPLER_PERF };

/* Written before any program starts. */
struct stage_settings {
  uint32_t version;
  uint64_t size, nonce;
  uint32_t cores;
  uint32_t ring_slots; /* in use: a power of two */
  duration_ns period_ns;
};

struct stage_experiment {
  alignas(CACHE_LINE) _Atomic uint32_t number; /* rises by one; set last */
  _Atomic uint32_t speedup;                    /* percent */
  _Atomic uint32_t slows; /* the selected code is really made slower by that, and nobody pauses */
  _Atomic uint32_t counts_work; /* threads are to stamp the edges of `work` */
  _Atomic instant_ns began_ns;
  _Atomic instant_ns opens_ns, closes_ns; /* when it measures */
  _Atomic instant_ns expires_ns;          /* when all debt is void, unless renewed */
  _Atomic duration_ns forgiven_ns;        /* the ledger's total when it began */
  _Atomic uint32_t sampler;               /* the best enum stage_sampler known to work */
  _Atomic duration_ns interrupt_ns;       /* what it takes a perf event to start a sample */
  _Atomic instant_ns booted_unix_ns;      /* when the conductor's monotonic clock was at 0 */
  _Atomic uint32_t closed;                /* profiling is over for good */
};

/* Why some part of the program is not profiled, or not as well. */
enum stage_trouble {
  TROUBLE_NO_UNWINDER,
  TROUBLE_NO_PERF,
  TROUBLE_NO_TIMER,
  TROUBLE_NO_MEMORY,
  TROUBLE_TOO_MANY_POINTS,
  TROUBLE_UNKNOWN_CALL,
  TROUBLE_TOO_MANY_EVENTS,
  TROUBLE_SANDBOX_NO_PERF,
  TROUBLE_SANDBOX_HALT,
  TROUBLE_TOO_MANY_KINDS,
  TROUBLE_COUNT
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): busy fields have cache lines apart */
struct stage_status {
  alignas(CACHE_LINE) _Atomic uint32_t troubles[TROUBLE_COUNT];
  _Atomic uint32_t images;         /* processes that have attached, again after each exec */
  _Atomic int32_t execs_under_way; /* too high if one ran a program without us */
  _Atomic uint32_t lasting_flags;  /* of enum sample_flag: true for the rest of the run */
  _Atomic uint32_t counted_points; /* whether any point is `counted` */
  _Atomic uint32_t flushes_asked, flushes_done;
  _Atomic uint64_t accepts, connects;
  alignas(CACHE_LINE) _Atomic instant_ns last_send_ns; /* by any thread, to any descriptor */
  /* CPU time: of taking samples; in the rest of the runtime; and in all, but for pauses. */
  alignas(CACHE_LINE) _Atomic duration_ns sampling_ns;
  _Atomic duration_ns wrappers_ns, sampled_ns;
  _Atomic int64_t perf_samples;
};

/* The wait, of one thread at one place, whose ends are the edges of `work`. */
struct stage_cycle {
  _Atomic uint64_t leader;
  _Atomic uint64_t count; /* of its turns; a new leader adds NEW_LEADER_CYCLES */
  _Atomic instant_ns began_ns, awaited_until_ns;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): busy fields have cache lines apart */
struct stage {
  struct stage_settings settings;
  struct stage_experiment experiment;
  struct stage_status status;
  struct stage_forecast forecast;
  struct stage_ledger ledger;
  struct stage_point points[STAGE_POINTS]; /* filled from the front */
  struct stage_point work;                 /* only its edges are used */
  struct stage_cycle cycle;
  struct stage_breakpoints breakpoints;
  struct stage_sites sites;
  struct stage_selection selection;
  struct stage_modules modules;
  struct stage_execs execs;
  struct stage_requests requests;
  struct stage_sandbox sandbox;
  struct stage_languages languages;
  struct stage_flows flows;
  struct stage_ring ring;
};
