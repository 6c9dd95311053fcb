#include "debuginfo/dwarf/bodies.h"

#include <dwarf.h>

uint64_t map_ranges_of_die(struct range_map *map, Dwarf_Die *die, const struct range_map *code,
                           uint32_t value) {
  uint64_t first = 0;
  Dwarf_Addr base = 0, low = 0, high = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;) {
    if (low >= high || range_map_find(code, low) == NO_INDEX) continue;
    range_map_add(map, low, high, value);
    if (!first) first = low;
  }
  return first;
}

static uint32_t number_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

/* Returns the new body's index, or NO_INDEX if it has no code. */
static uint32_t add_body(struct bodies *bodies, Dwarf_Die *die, uint32_t caller,
                         const struct range_map *code) {
  uint32_t index = bodies->all->len;
  struct body body = {.die = *die, .caller = caller};
  body.entry = map_ranges_of_die(&bodies->by_address, die, code, index);
  if (!body.entry) return NO_INDEX;
  if (caller != NO_INDEX) {
    Dwarf_Addr entry = 0;
    if (dwarf_entrypc(die, &entry) == 0 && range_map_find(code, entry) != NO_INDEX)
      body.entry = entry;
    body.call_file = number_of(die, DW_AT_call_file);
    body.call_line = number_of(die, DW_AT_call_line);
  }
  g_array_append_val(bodies->all, body);
  return index;
}

enum reach { ALL_BODIES, ALL_FUNCTIONS, OUTER_FUNCTIONS };

/* Returns the body that the children of `die` are in. */
static uint32_t visit(struct bodies *bodies, Dwarf_Die *die, uint32_t outer,
                      const struct range_map *code) {
  int tag = dwarf_tag(die);
  if (tag == DW_TAG_subprogram) return add_body(bodies, die, NO_INDEX, code);
  if (tag != DW_TAG_inlined_subroutine || outer == NO_INDEX) return outer;
  uint32_t inner = add_body(bodies, die, outer, code);
  return inner == NO_INDEX ? outer : inner;
}

/* Steps to the entry after `die` and its children, or to the zero byte that ends its siblings. */
static bool step_over(Dwarf_Die *die) {
  Dwarf_Die next = {0};
  if (dwarf_siblingof(die, &next) < 0 || !next.addr) return false;
  *die = (Dwarf_Die){.addr = next.addr, .cu = die->cu};
  return true;
}

/* Goes through the entries in file order. Asking each parent for its sibling instead would read its
 * children again, once for every level of nesting. */
static void walk(struct bodies *bodies, Dwarf_Die *parent, uint32_t current,
                 const struct range_map *code, enum reach reach) {
  g_autoptr(GArray) outer_bodies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  Dwarf_Die die;
  if (dwarf_child(parent, &die) != 0) return;
  for (;;) {
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_invalid) {
      if (!outer_bodies->len) return;
      current = g_array_index(outer_bodies, uint32_t, outer_bodies->len - 1);
      g_array_set_size(outer_bodies, outer_bodies->len - 1);
      die = (Dwarf_Die){.addr = (char *)die.addr + 1, .cu = die.cu};
      continue;
    }
    uint32_t inner = visit(bodies, &die, reach == ALL_BODIES ? current : NO_INDEX, code);
    bool descends = reach != OUTER_FUNCTIONS || tag == DW_TAG_namespace || tag == DW_TAG_module;
    Dwarf_Die child;
    if (descends && dwarf_child(&die, &child) == 0) {
      g_array_append_val(outer_bodies, current);
      current = inner;
      die = child;
    } else if (!step_over(&die)) {
      return;
    }
  }
}

static void init(struct bodies *bodies, Dwarf_Die *root, const struct range_map *code,
                 enum reach reach) {
  *bodies = (struct bodies){.all = g_array_new(FALSE, FALSE, sizeof(struct body))};
  walk(bodies, root, visit(bodies, root, NO_INDEX, code), code, reach);
  range_map_seal(&bodies->by_address);
}

void bodies_init(struct bodies *bodies, Dwarf_Die *root, const struct range_map *code) {
  init(bodies, root, code, ALL_BODIES);
}

void bodies_init_outermost(struct bodies *bodies, Dwarf_Die *unit, const struct range_map *code,
                           bool thorough) {
  init(bodies, unit, code, thorough ? ALL_FUNCTIONS : OUTER_FUNCTIONS);
}

void bodies_finish(struct bodies *bodies) {
  g_clear_pointer(&bodies->all, g_array_unref);
  range_map_finish(&bodies->by_address);
}
