/* Samples grouped by thread, or by the lock that they waited for. */
#include "analysis/hotspots/hotspots.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

enum criterion { BY_THREAD, BY_THREAD_NAME, BY_LOCK };

/* One sample's group and place. */
struct member {
  enum criterion criterion;
  const struct thread *thread;
  uint64_t lock;
  struct hotspot hotspot;
};

static int by_group(const struct member *a, const struct member *b) {
  if (a->criterion == BY_LOCK) return ORDER(a->lock, b->lock);
  if (a->criterion == BY_THREAD_NAME) return strcmp(a->thread->name, b->thread->name);
  if (a->thread->pid != b->thread->pid) return ORDER(a->thread->pid, b->thread->pid);
  if (a->thread->tid != b->thread->tid) return ORDER(a->thread->tid, b->thread->tid);
  return strcmp(a->thread->name, b->thread->name);
}

static int by_group_and_place(const void *left, const void *right) {
  const struct member *a = left, *b = right;
  int order = by_group(a, b);
  return order ? order : ORDER(a->hotspot.place, b->hotspot.place);
}

static int by_cost(const void *left, const void *right) {
  const struct hotspot_group *a = left, *b = right;
  return ORDER(b->cost.time_ns, a->cost.time_ns);
}

static void group_clear(void *group) { g_array_unref(((struct hotspot_group *)group)->hotspots); }

/* The innermost place outside the lock class, or else the innermost. */
static uint32_t place_of_wait(const struct calltree *tree, uint32_t node) {
  for (uint32_t at = node; at; at = CALLTREE_NODE(tree, at)->parent) {
    const struct place *place = CALLTREE_PLACE(tree, CALLTREE_NODE(tree, at)->place);
    if (!is_wait_wrapper(place->file, place->inlined)) return CALLTREE_NODE(tree, at)->place;
  }
  return CALLTREE_NODE(tree, node)->place;
}

static GArray *sorted_members(const struct calltree *tree, enum criterion criterion) {
  GArray *members = g_array_new(FALSE, FALSE, sizeof(struct member));
  bool by_thread = criterion != BY_LOCK;
  for (guint i = 0; i < tree->samples->len; i++) {
    const struct placed_sample *placed = &g_array_index(tree->samples, struct placed_sample, i);
    const struct sample *sample = placed->sample;
    if (by_thread ? sample->thread == NO_INDEX : !sample->object) continue;
    struct member member = {
        .criterion = criterion,
        .thread = by_thread ? RUN_AT(placed->run, threads, thread, sample->thread) : NULL,
        .lock = by_thread ? 0 : sample->object,
        .hotspot = {by_thread ? CALLTREE_NODE(tree, placed->node)->place
                              : place_of_wait(tree, placed->node),
                    cost_of_sample(sample)}};
    g_array_append_val(members, member);
  }
  g_array_sort(members, by_group_and_place);
  return members;
}

static struct hotspot_group group_of(const struct member *members, guint count) {
  struct hotspot_group group = {members->thread, members->lock,
                                .hotspots = g_array_new(FALSE, FALSE, sizeof(struct hotspot))};
  for (guint i = 0; i < count; i++) {
    const struct hotspot *part = &members[i].hotspot;
    cost_add(&group.cost, part->self);
    if (i && members[i - 1].hotspot.place == part->place)
      cost_add(&g_array_index(group.hotspots, struct hotspot, group.hotspots->len - 1).self,
               part->self);
    else
      g_array_append_vals(group.hotspots, part, 1);
  }
  hotspots_sort_by_self(group.hotspots);
  return group;
}

static GArray *group_samples(const struct calltree *tree, enum criterion criterion) {
  g_autoptr(GArray) members = sorted_members(tree, criterion);
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct hotspot_group));
  g_array_set_clear_func(groups, group_clear);
  for (guint start = 0, count = 0; start < members->len; start += count) {
    const struct member *first = &g_array_index(members, struct member, start);
    for (count = 1; start + count < members->len && !by_group(first, first + count);) count++;
    struct hotspot_group group = group_of(first, count);
    g_array_append_val(groups, group);
  }
  g_array_sort(groups, by_cost);
  return groups;
}

GArray *hotspots_by_thread(const struct calltree *tree) { return group_samples(tree, BY_THREAD); }
GArray *hotspots_by_thread_name(const struct calltree *tree) {
  return group_samples(tree, BY_THREAD_NAME);
}

GArray *hotspots_by_lock(const struct calltree *tree) { return group_samples(tree, BY_LOCK); }
