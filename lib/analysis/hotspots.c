#include "analysis/hotspots.h"

static int compare_costs(duration_ns a, duration_ns b) { return (a < b) - (a > b); }

static int by_self(const void *left, const void *right) {
  const struct hotspot *a = left, *b = right;
  int order = compare_costs(a->self.time_ns, b->self.time_ns);
  return order ? order : compare_costs(a->inclusive.time_ns, b->inclusive.time_ns);
}

static int by_inclusive(const void *left, const void *right) {
  const struct hotspot *a = left, *b = right;
  int order = compare_costs(a->inclusive.time_ns, b->inclusive.time_ns);
  return order ? order : compare_costs(a->self.time_ns, b->self.time_ns);
}

void hotspots_sort_by_inclusive(GArray *hotspots) { g_array_sort(hotspots, by_inclusive); }

/* The place under which a node is summed, or NO_INDEX to leave it out. */
typedef uint32_t (*node_key)(const struct calltree *tree, const struct call_node *node,
                             uint32_t subject);

static uint32_t own_place(const struct calltree *tree, const struct call_node *node,
                          uint32_t subject) {
  (void)tree, (void)subject;
  return node->place;
}

static uint32_t caller_of_subject(const struct calltree *tree, const struct call_node *node,
                                  uint32_t subject) {
  return node->place == subject ? CALLTREE_NODE(tree, node->parent)->place : NO_INDEX;
}

static uint32_t callee_of_subject(const struct calltree *tree, const struct call_node *node,
                                  uint32_t subject) {
  return CALLTREE_NODE(tree, node->parent)->place == subject ? node->place : NO_INDEX;
}

struct tally {
  struct cost self, inclusive;
  uint32_t open; /* nodes with this key between the root and the walk's position */
  bool seen;
};

/* Walks the tree without recursion, since an imported stack may be any depth. */
static void tally_nodes(const struct calltree *tree, node_key key_of, uint32_t subject,
                        struct tally *tallies) {
  uint32_t at = CALLTREE_NODE(tree, 0)->first_child;
  bool entering = true;
  while (at != NO_INDEX && at != 0) {
    const struct call_node *node = CALLTREE_NODE(tree, at);
    uint32_t key = key_of(tree, node, subject);
    if (entering && key != NO_INDEX) {
      tallies[key].seen = true;
      cost_add(&tallies[key].self, node->self);
      if (!tallies[key].open++) cost_add(&tallies[key].inclusive, node->inclusive);
    }
    if (entering && node->first_child != NO_INDEX) {
      at = node->first_child;
      continue;
    }
    if (key != NO_INDEX) tallies[key].open--;
    entering = node->next_sibling != NO_INDEX;
    at = entering ? node->next_sibling : node->parent;
  }
}

static GArray *sum_by(const struct calltree *tree, node_key key_of, uint32_t subject,
                      GCompareFunc order) {
  g_autofree struct tally *tallies = g_new0(struct tally, tree->places->len + 1);
  tally_nodes(tree, key_of, subject, tallies);
  GArray *hotspots = g_array_new(FALSE, FALSE, sizeof(struct hotspot));
  for (uint32_t place = 0; place < tree->places->len; place++) {
    struct hotspot hotspot = {place, tallies[place].self, tallies[place].inclusive};
    if (tallies[place].seen) g_array_append_val(hotspots, hotspot);
  }
  g_array_sort(hotspots, order);
  return hotspots;
}

GArray *hotspots_rank(const struct calltree *tree) {
  return sum_by(tree, own_place, NO_INDEX, by_self);
}

GArray *hotspots_callers(const struct calltree *tree, uint32_t place) {
  return sum_by(tree, caller_of_subject, place, by_inclusive);
}

GArray *hotspots_callees(const struct calltree *tree, uint32_t place) {
  return sum_by(tree, callee_of_subject, place, by_inclusive);
}
