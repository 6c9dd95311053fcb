/* The copies of functions in one unit, by address. A body is one such copy, inlined or not. */
#pragma once

#include "debuginfo/files/range_map.h"

#include <elfutils/libdw.h>

struct body {
  Dwarf_Die die;
  uint64_t entry;
  const char *name; /* for the owner to fill, when first needed */
  uint32_t caller;  /* the earlier body that this one is inlined into, or NO_INDEX */
  uint32_t call_file, call_line;
};

struct bodies {
  GArray *all;                 /* of struct body */
  struct range_map by_address; /* to the innermost */
};

/* Reads every entry of a unit, or of one function. Leaves out what does not start in `code`. */
void bodies_init(struct bodies *bodies, Dwarf_Die *root, const struct range_map *code);
void bodies_finish(struct bodies *bodies);

/* Only those that are not inlined. Unless `thorough`, it looks for none inside a type or another
 * function, and so can step over most entries. */
void bodies_init_outermost(struct bodies *bodies, Dwarf_Die *unit, const struct range_map *code,
                           bool thorough);

/* NULL for NO_INDEX. */
static inline struct body *bodies_at(const struct bodies *bodies, uint32_t index) {
  return index == NO_INDEX ? NULL : &g_array_index(bodies->all, struct body, index);
}

/* The innermost body at `address`, or NULL. */
static inline struct body *bodies_find(const struct bodies *bodies, uint64_t address) {
  return bodies_at(bodies, range_map_find(&bodies->by_address, address));
}

/* Adds to `map` those ranges of `die` that start in `code`. Returns where the first starts, or 0.
 */
uint64_t map_ranges_of_die(struct range_map *map, Dwarf_Die *die, const struct range_map *code,
                           uint32_t value);
