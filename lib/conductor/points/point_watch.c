#include "conductor/points/point_watch.h"

#include "conductor/stage_file.h"

#define SHORTEST_LULL (60 * MILLISECOND)
/* More than this in one window is a scribble. */
#define LARGEST_COST (INT64_C(1) << 56)

static void adopt_new_points(struct point_watch *watch) {
  while (watch->count < STAGE_POINTS) {
    const struct stage_point *shared = &watch->stage->points[watch->count];
    uint32_t kind = atomic_load(&shared->kind);
    if (kind == STAGE_POINT_FREE) return;
    g_autofree char *name = STAGE_TEXT(shared->name);
    struct point point = {run_intern(watch->run, name),
                          kind == STAGE_POINT_LATENCY ? POINT_LATENCY : POINT_THROUGHPUT};
    watch->points[watch->count++].index = watch->run->points->len;
    g_array_append_val(watch->run->points, point);
  }
}

static int64_t growing(int64_t last, uint64_t count) {
  return count < LARGEST_COST ? MAX(last, (int64_t)count) : last;
}

static uint64_t visits_of(const struct stage_point *shared) {
  return MAX(LOAD(shared->visits), LOAD(shared->counted_visits.count));
}

static bool update_point(struct point_watch *watch, uint32_t number, instant_ns now) {
  const struct stage_point *shared = &watch->stage->points[number];
  struct watched_point *watched = &watch->points[number];
  struct point *point = RUN_AT(watch->run, points, point, watched->index);
  uint64_t visits = visits_of(shared);
  uint64_t begins = MAX(LOAD(shared->begins), LOAD(shared->counted_begins.count));
  point->visits = growing(point->visits, visits - watched->skipped);
  point->begins = growing(point->begins, begins - watched->skipped);
  uint64_t fresh = visits - watched->visits;
  if (!fresh) return false;
  if (watched->moved_ns) {
    duration_ns period_ns = (duration_ns)((uint64_t)ns_max(now - watched->moved_ns, 0) / fresh) + 1;
    watched->period_ns = watched->period_ns ? (3 * watched->period_ns + period_ns) / 4 : period_ns;
  }
  watched->visits = visits;
  watched->moved_ns = now;
  return true;
}

bool point_watch_update(struct point_watch *watch, instant_ns now) {
  adopt_new_points(watch);
  bool visited = false;
  for (uint32_t i = 0; i < watch->count; i++) visited |= update_point(watch, i, now);
  return visited;
}

void point_watch_skip(struct point_watch *watch) {
  adopt_new_points(watch);
  for (uint32_t i = 0; i < watch->count; i++) {
    uint64_t visits = visits_of(&watch->stage->points[i]);
    watch->points[i].skipped += visits - watch->points[i].visits;
    watch->points[i].visits = visits;
  }
}

void point_watch_restart(struct point_watch *watch) {
  for (uint32_t i = 0; i < watch->count; i++) watch->points[i].moved_ns = 0;
}

bool point_watch_is_active(const struct watched_point *point, instant_ns now) {
  return point->moved_ns && point->period_ns &&
         now - point->moved_ns < SHORTEST_LULL + 6 * point->period_ns;
}

static void close_early(struct stage_point *point, uint32_t experiment) {
  if (LOAD(point->closing.experiment) != experiment)
    memcpy(&point->closing, &point->latest, sizeof point->closing);
}

void point_watch_close_early(struct point_watch *watch, uint32_t experiment) {
  for (uint32_t i = 0; i < watch->count; i++) close_early(&watch->stage->points[i], experiment);
  close_early(&watch->stage->work, experiment);
}

static bool is_plausible(int64_t amount) { return amount > -LARGEST_COST && amount < LARGEST_COST; }

bool edges_measure(const struct stage_point *shared, struct run *run, uint32_t experiment,
                   struct measurement *out) {
  const struct stage_edge *opening = &shared->opening, *closing = &shared->closing;
  if (atomic_load(&opening->experiment) != experiment ||
      atomic_load(&closing->experiment) != experiment)
    return false;
  *out = (struct measurement){
      .visits = (int64_t)(closing->visits - opening->visits),
      .cost_ns = (duration_ns)(closing->cost_ns - opening->cost_ns),
      .wall_ns = (duration_ns)((uint64_t)closing->wall_ns - (uint64_t)opening->wall_ns),
      .credit_ns = (duration_ns)((uint64_t)closing->credit_ns - (uint64_t)opening->credit_ns)};
  if (out->visits <= 0 || out->wall_ns <= 0 || !is_plausible(out->visits) ||
      !is_plausible(out->wall_ns) || !is_plausible(out->credit_ns) || !is_plausible(out->cost_ns))
    return false;
  out->credit_ns = MAX(out->credit_ns, 0);
  uint64_t cycles = closing->cycles - opening->cycles;
  if (opening->cycles && cycles < NEW_LEADER_CYCLES) out->cycles = (uint32_t)cycles;
  out->worked_ns = g_array_sized_new(FALSE, FALSE, sizeof(duration_ns), run->kinds->len);
  for (guint i = 0; i < MIN(run->kinds->len, STAGE_KINDS); i++) {
    duration_ns worked_ns = (duration_ns)(closing->worked_ns[i] - opening->worked_ns[i]);
    g_array_append_vals(out->worked_ns,
                        &(duration_ns){is_plausible(worked_ns) ? MAX(worked_ns, 0) : 0}, 1);
  }
  return true;
}

bool point_watch_measure(const struct point_watch *watch, uint32_t point, uint32_t experiment,
                         struct measurement *out) {
  const struct stage_point *shared = &watch->stage->points[point];
  if (!edges_measure(shared, watch->run, experiment, out)) return false;
  out->point = watch->points[point].index;
  uint32_t visitor = *(const volatile uint32_t *)&shared->closing.visitor_kind;
  if (visitor < watch->run->kinds->len) RUN_AT(watch->run, kinds, thread_kind, visitor)->visits++;
  return true;
}
