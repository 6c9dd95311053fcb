/* Where time goes: sums over a call tree. However often a function recurs on a stack, a sample
 * counts once. Arrays come heaviest first, and g_array_unref frees them. */
#pragma once

#include "analysis/calltree.h"

struct hotspot {
  uint32_t place; /* in the tree */
  struct cost self, inclusive;
};

/* Every place, as struct hotspot, by self time. */
GArray *hotspots_rank(const struct calltree *tree);
void hotspots_sort_by_inclusive(GArray *hotspots);

/* The direct callers, or callees, of a place, as struct hotspot. `inclusive` is the time under
 * that call, and `self` the part of it in the called place itself. */
GArray *hotspots_callers(const struct calltree *tree, uint32_t place);
GArray *hotspots_callees(const struct calltree *tree, uint32_t place);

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
