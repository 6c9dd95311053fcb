#include "debuginfo/files/range_map.h"

void range_map_add(struct range_map *map, uint64_t low, uint64_t high, uint32_t value) {
  if (low >= high) return;
  if (map->count == map->capacity) {
    map->capacity = MAX(16, map->capacity * 2);
    map->ranges = g_renew(struct range, map->ranges, map->capacity);
  }
  map->ranges[map->count++] = (struct range){low, high, value, NO_INDEX};
}

static int compare_ranges(const void *first, const void *second) {
  const struct range *a = first, *b = second;
  if (a->low != b->low) return a->low < b->low ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

/* The first range to reach past `address`, going outwards from `index`. */
static uint32_t reaching(const struct range_map *map, uint32_t index, uint64_t address) {
  while (index != NO_INDEX && map->ranges[index].high <= address)
    index = map->ranges[index].enclosing;
  return index;
}

void range_map_seal(struct range_map *map) {
  if (!map->count) return;
  uint32_t sorted = 1;
  while (sorted < map->count && compare_ranges(map->ranges + sorted - 1, map->ranges + sorted) <= 0)
    sorted++;
  if (sorted < map->count) qsort(map->ranges, map->count, sizeof *map->ranges, compare_ranges);
  for (uint32_t i = 1; i < map->count; i++)
    map->ranges[i].enclosing = reaching(map, i - 1, map->ranges[i].low);
}

void range_map_finish(struct range_map *map) {
  g_free(map->ranges);
  *map = (struct range_map){0};
}

uint32_t range_map_find(const struct range_map *map, uint64_t address) {
  uint32_t low = 0, high = map->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (map->ranges[middle].low <= address)
      low = middle + 1;
    else
      high = middle;
  }
  uint32_t index = low ? reaching(map, low - 1, address) : NO_INDEX;
  return index == NO_INDEX ? NO_INDEX : map->ranges[index].value;
}
