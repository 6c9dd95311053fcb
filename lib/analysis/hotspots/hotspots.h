/* Where time goes: sums over a call tree. However often a function recurs on a stack, a sample
 * counts once. Arrays come heaviest first, and g_array_unref frees them. */
#pragma once

#include "analysis/hotspots/calltree.h"

struct hotspot {
  uint32_t place; /* in the tree */
  struct cost self, inclusive;
};

/* Every place, as struct hotspot, by self time. */
GArray *hotspots_rank(const struct calltree *tree);
void hotspots_sort_by_self(GArray *hotspots);
void hotspots_sort_by_inclusive(GArray *hotspots);

/* The same over sets of places. `keys` gives each place's set, a number below `key_count`, or
 * NO_INDEX to leave it out. In the result, `place` is that number. */
GArray *hotspots_sum(const struct calltree *tree, const uint32_t *keys, uint32_t key_count);

/* The direct callers, or callees, of a place, as struct hotspot. `inclusive` is the time under
 * that call, and `self` the part of it in the called place itself. */
GArray *hotspots_callers(const struct calltree *tree, uint32_t place);
GArray *hotspots_callees(const struct calltree *tree, uint32_t place);

/* The samples of one thread, or the waits for one lock. */
struct hotspot_group {
  const struct thread *thread; /* NULL for a lock */
  uint64_t lock;               /* its address; 0 for a thread */
  struct cost cost;
  GArray *hotspots; /* of struct hotspot, with self costs only; never empty */
};

/* As struct hotspot_group. Samples that name no thread, or no lock, are left out. */
GArray *hotspots_by_thread(const struct calltree *tree);
GArray *hotspots_by_thread_name(const struct calltree *tree);
GArray *hotspots_by_lock(const struct calltree *tree);

enum { CHAIN_DEPTH = 8 };

/* One way to reach a line, and the line's self cost when reached that way. */
struct call_chain {
  uint32_t callers[CHAIN_DEPTH]; /* places, the nearest first; a run of one place appears once */
  uint32_t length;
  struct cost cost;
};

/* An index for asking about many lines. The tree must be of lines, and must outlive it. */
struct chain_index;
struct chain_index *chain_index_new(const struct calltree *tree);
void chain_index_free(struct chain_index *index);

/* The `limit` heaviest struct call_chain that lead to a line; none if it has no samples. */
GArray *chain_index_heaviest(const struct chain_index *index, const char *file, uint32_t line,
                             guint limit);

/* Every wait goes through the same few inlined lines of a header's lock class, which tell nothing.
 */
static inline bool is_wait_wrapper(const char *file, bool inlined) {
  const char *ending = strrchr(file, '.');
  return inlined && ending && ending[1] == 'h';
}
