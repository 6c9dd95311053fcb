#include "runtime/requests/requests.h"

#include "common/point_names.h"
#include "runtime/delay/calls.h"
#include "runtime/flows/marks.h"
#include "runtime/points/visits.h"

#include <string.h>

/* Looking for a second request in a read costs about a nanosecond a byte. */
enum { TURNS_PER_ROUND = 128, SEARCHES_PER_ROUND = 3, SEARCHES_REMEMBERED = 32 };

static void note_batching(uint32_t batching) {
  _Atomic uint32_t *known = &the_stage->requests.batching;
  if (UNLIKELY(batching) && batching & ~LOAD(*known)) atomic_fetch_or(known, batching);
}

/* One sighting says little: a load tool may open with a batch of settings, as Redis's does. */
static bool pipelines_again(bool repeats) {
  static _Atomic int32_t searches_left;
  int32_t left = LOAD(searches_left);
  if (repeats || left) STORE(searches_left, repeats ? SEARCHES_REMEMBERED : left - 1);
  return repeats && left;
}

/* However hot the site, a segment ends here. Otherwise the delay that an experiment gives to the
 * code of a request would mostly fall between two requests, where latency does not see it. */
static bool take_mark(struct mark *now, const void *site) {
  struct thread *thread = thread_if_free();
  if (thread && hot_sites_has(&thread->hot, site)) call_pass(thread, site);
  return mark_take(now, site);
}

static void begin_request(struct connection *connection, const void *site) {
  struct mark now;
  if (take_mark(&now, site)) STORE(connection->asked_ns, now.virtual_ns ?: 1);
}

static bool is_due_for_search(const struct connection *connection) {
  return !connection->wire.is_tls && connection->turns % TURNS_PER_ROUND < SEARCHES_PER_ROUND;
}

void requests_read(int descriptor, const struct iovec *parts, size_t size, const void *site) {
  struct connection *connection = thread_if_free() ? connection_find(descriptor) : NULL;
  if (!connection) return;
  bool idle = !LOAD(connection->asked_ns), has_request = false;
  uint32_t batching = 0;
  for (size_t left = size; left; parts++) {
    size_t length = parts->iov_len < left ? parts->iov_len : left;
    if (!length) continue;
    bool opens = idle && left == size;
    has_request |= wire_follow(&connection->wire, parts->iov_base, length, opens, &batching);
    if (opens && is_due_for_search(connection) &&
        pipelines_again(wire_repeats(parts->iov_base, length)))
      batching |= BATCHING_PIPELINED;
    left -= length;
  }
  note_batching(batching);
  if (idle && has_request) begin_request(connection, site);
}

void requests_read_unseen(int descriptor, const void *site) {
  struct connection *connection = thread_if_free() ? connection_find(descriptor) : NULL;
  if (connection && !LOAD(connection->asked_ns)) begin_request(connection, site);
}

static bool program_has_points(void) {
  bool found = LOAD(the_stage->flows.used);
  for (int i = 0; i < STAGE_POINTS && LOAD(the_stage->points[i].kind); i++) {
    const char *name = the_stage->points[i].name;
    if (!strcmp(name, REQUESTS_POINT)) return false;
    found |= strcmp(name, WORK_POINT) != 0;
  }
  return found;
}

static void count_request(uint32_t point, const struct mark *now, duration_ns latency_ns,
                          const void *site) {
  flow_count_whole(now, REQUESTS_POINT, latency_ns);
  points_visit(point, site);
}

/* The program's own points show themselves only when they are visited, so the first few requests
 * are held back, to give them the chance. */
__attribute__((noinline)) static void
count_early_request(const struct mark *now, duration_ns latency_ns, const void *site) {
  struct stage_requests *requests = &the_stage->requests;
  if (LOAD(requests->wish) != REQUESTS_ASKED) {
    uint32_t place = ADD(requests->held, 1);
    if (place < STAGE_HELD_REQUESTS) {
      STORE(requests->held_ns[place], latency_ns + 1);
      return;
    }
    if (LOAD(requests->wish) == REQUESTS_OFF || program_has_points()) {
      STORE(requests->wish, REQUESTS_OFF);
      STORE(requests->serving, 0);
      return;
    }
  }
  uint32_t point = points_find(REQUESTS_POINT, STAGE_POINT_THROUGHPUT);
  if (point == NO_POINT) return;
  STORE(requests->point, point + 1);
  count_request(point, now, latency_ns, site);
  for (int i = 0; i < STAGE_HELD_REQUESTS; i++) {
    duration_ns held_ns = atomic_exchange(&requests->held_ns[i], 0);
    if (held_ns > 0) count_request(point, now, held_ns - 1, site);
  }
}

void requests_reply(int descriptor, const void *site) {
  struct connection *connection = thread_if_free() ? connection_find(descriptor) : NULL;
  if (!connection || !LOAD(connection->asked_ns)) return;
  instant_ns asked_ns = atomic_exchange_explicit(&connection->asked_ns, 0, memory_order_relaxed);
  struct mark now;
  if (!asked_ns || !take_mark(&now, site)) return;
  if (!connection->turns++) port_set_add(&the_stage->requests.answered, connection->port);
  /* Virtual clocks of different threads can be slightly out of order. */
  duration_ns latency_ns = ns_max(now.virtual_ns - asked_ns, 0);
  uint32_t point = LOAD(the_stage->requests.point) - 1;
  if (LIKELY(point < STAGE_POINTS))
    count_request(point, &now, latency_ns, site);
  else
    count_early_request(&now, latency_ns, site);
}
