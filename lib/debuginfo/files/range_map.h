/* Address ranges, which may nest, each with a number. Add them all, seal, then look up. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_INDEX UINT32_MAX

struct range {
  uint64_t low, high; /* `high` is just past the end */
  uint32_t value;
  uint32_t enclosing; /* the latest earlier range that holds `low`, or NO_INDEX */
};

/* Starts as all zeros. */
struct range_map {
  struct range *ranges;
  uint32_t count, capacity;
};

void range_map_add(struct range_map *map, uint64_t low, uint64_t high, uint32_t value);
void range_map_seal(struct range_map *map);
void range_map_finish(struct range_map *map);

/* The value of the range that holds `address` and starts last, or NO_INDEX. Among ranges that start
 * together, the greatest value wins. */
uint32_t range_map_find(const struct range_map *map, uint64_t address);
