#include "runtime/points/points.h"

#include "common/pattern.h"
#include "runtime/delay/timeline.h"
#include "runtime/points/balance.h"
#include "runtime/sampling/sampler.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

enum { LATEST_EDGES = 16 };

uint32_t points_find(const char *name, enum stage_point_kind kind) {
  uint64_t identity = kind;
  size_t length = strlen(name);
  for (size_t i = 0; i < length; i++) identity = stage_mix(identity ^ (uint8_t)name[i]);
  identity |= 1;
  for (uint32_t i = 0; i < STAGE_POINTS; i++) {
    struct stage_point *point = &the_stage->points[i];
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&point->identity, &found, identity)) {
      /* A name that is too long is mostly a path, whose end says the most. */
      size_t kept = length < STAGE_NAME_BYTES ? length : STAGE_NAME_BYTES - 1;
      memcpy(point->name, name + length - kept, kept);
      atomic_store(&point->kind, kind);
      return i;
    }
    if (found == identity) return i;
  }
  note_trouble(TROUBLE_TOO_MANY_POINTS);
  return NO_POINT;
}

/* The edge that a visit at `now` is to stamp, if any. */
static struct stage_edge *claim_edge(struct stage_point *point, uint32_t number, instant_ns now) {
  instant_ns opens_ns = LOAD(the_stage->experiment.opens_ns);
  instant_ns closes_ns = LOAD(the_stage->experiment.closes_ns);
  if (now < opens_ns) return NULL;
  bool opened = LOAD(point->opening.claimed) == number;
  if (opened && now < closes_ns) {
    instant_ns due_ns = LOAD(point->latest_due_ns);
    instant_ns next_ns = now + (closes_ns - opens_ns) / LATEST_EDGES;
    bool due =
        now >= due_ns && atomic_compare_exchange_strong(&point->latest_due_ns, &due_ns, next_ns);
    return due ? &point->latest : NULL;
  }
  struct stage_edge *edge = opened ? &point->closing : &point->opening;
  bool taken = LOAD(edge->claimed) == number || atomic_exchange(&edge->claimed, number) == number;
  return taken ? NULL : edge;
}

static void stamp_edge(const struct thread *thread, struct stage_point *point, uint64_t visits,
                       uint64_t cost_ns, uint64_t cycles) {
  instant_ns now = thread->timeline.seen_ns;
  uint32_t number = atomic_load(&the_stage->experiment.number);
  struct stage_edge *edge = claim_edge(point, number, now);
  if (!edge) return;
  atomic_store(&edge->experiment, 0);
  edge->visits = visits;
  edge->cost_ns = cost_ns;
  edge->cycles = cycles;
  edge->wall_ns = now;
  edge->credit_ns = stage_credit_released(&the_stage->ledger, the_stage->settings.cores);
  edge->visitor_kind = thread->ledger.kind;
  stage_work_done(&the_stage->ledger, the_stage->settings.cores, now, 2 * sampler_period(thread),
                  edge->worked_ns);
  edge->paced = now < thread->pacing.paced_until_ns;
  atomic_store(&edge->experiment, number);
}

bool points_match_thread(const char *pattern) {
  char name[THREAD_NAME_BYTES] = "";
  SYSTEM(SYS_prctl, PR_GET_NAME, name);
  return pattern_matches(pattern, name) ||
         (pattern_matches(pattern, "main") && SYSTEM(SYS_gettid) == the_pid);
}

void points_count(const struct thread *thread, uint32_t index, uint64_t visits) {
  struct stage_point *point = &the_stage->points[index];
  if (!points_admit_thread(point->thread)) return;
  stamp_edge(thread, point, ADD(point->visits, visits) + visits,
             (uint64_t)timeline_virtual_now(thread), 0);
}

/* The conductor reads the work from the edges. Visits only have to grow. */
void points_stamp_work(const struct thread *thread, uint64_t cycles) {
  stamp_edge(thread, &the_stage->work, (uint64_t)thread->timeline.seen_ns,
             (uint64_t)timeline_virtual_now(thread), cycles);
}

void points_flush(struct thread *thread) {
  thread->visits_pending = false;
  for (uint32_t i = 0; i < STAGE_POINTS && LOAD(the_stage->points[i].identity); i++) {
    struct point_tally *tally = &thread->tallies[i];
    if (tally->stride > tally->left) points_add(i, (uint64_t)(tally->stride - tally->left));
    /* It keeps its place in the stride, so that it still reports, and stamps, as often. */
    tally->stride = tally->left = tally->left > 0 ? tally->left : 0;
    thread->visits_pending |= tally->stride > 0;
  }
}

static void count_requests(const struct thread *thread, struct stage_point *point, uint64_t begun,
                           uint64_t ended) {
  instant_ns now = timeline_virtual_now(thread);
  uint64_t ends = balance_count(point, begun, ended), integral_ns = 0;
  balance_enter(point, begun, ended, now);
  if (ended && balance_read(point, now, &integral_ns))
    stamp_edge(thread, point, ends, integral_ns, 0);
}

void points_count_request(const struct thread *thread, uint32_t index, bool ends) {
  count_requests(thread, &the_stage->points[index], !ends, ends);
}

/* Nobody waits for a turn: whoever has it, or the next to poll, will see the same counts. */
static bool take_turn_to_poll(const struct thread *thread, struct stage_point *point) {
  int32_t poller = LOAD(point->poller);
  if (poller && SYSTEM(SYS_sched_getscheduler, poller) != -ESRCH) return false;
  return atomic_compare_exchange_strong(&point->poller, &poller, thread->tid);
}

static void poll_counter(const struct thread *thread, struct stage_point *point) {
  if (LOAD(point->counted_visits.count) == LOAD(point->visits) &&
      LOAD(point->counted_begins.count) == LOAD(point->begins))
    return;
  if (!take_turn_to_poll(thread, point)) return;
  uint64_t ended = LOAD(point->counted_visits.count) - LOAD(point->visits);
  if (LOAD(point->kind) == STAGE_POINT_LATENCY)
    count_requests(thread, point, LOAD(point->counted_begins.count) - LOAD(point->begins), ended);
  else if (ended)
    stamp_edge(thread, point, ADD(point->visits, ended) + ended,
               (uint64_t)timeline_virtual_now(thread), 0);
  atomic_store_explicit(&point->poller, 0, memory_order_release);
}

void points_read_counters(struct thread *thread) {
  for (uint32_t i = 0; i < STAGE_POINTS && LOAD(the_stage->points[i].identity); i++)
    if (LOAD(the_stage->points[i].counted)) poll_counter(thread, &the_stage->points[i]);
}
