#include "debuginfo/dwarf/twins.h"

#include "debuginfo/dwarf/die_names.h"

#include <dwarf.h>

void twins_mark(GArray *units) {
  g_autoptr(GHashTable) first_units = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < units->len; i++) {
    struct unit *unit = &g_array_index(units, struct unit, i);
    const char *path = unit->own_path;
    struct unit *first = path ? g_hash_table_lookup(first_units, path) : NULL;
    if (!first)
      g_hash_table_insert(first_units, (void *)path, unit);
    else if (unit->is_remapped || !g_file_test(path, G_FILE_TEST_EXISTS))
      first->is_twin = unit->is_twin = true;
  }
}

const char *twin_label(struct unit *unit) {
  if (unit->twin_label) return unit->twin_label;
  const struct bodies *bodies = unit_bodies(unit);
  struct body *best = NULL;
  int64_t best_rank = INT64_MAX;
  for (guint i = 0; i < bodies->all->len; i++) {
    struct body *body = bodies_at(bodies, i);
    const char *file = NULL;
    if (body->caller != NO_INDEX) continue;
    int64_t rank = unit_body_start(unit, body, &file);
    if (!dwarf_hasattr_integrate(&body->die, DW_AT_external)) rank += UINT32_MAX;
    if (file != unit->own_path || rank >= best_rank) continue;
    best = body;
    best_rank = rank;
  }
  const char *name = best ? unit_body_name(unit, best) : NULL;
  char *label = name ? g_strdelimit(g_strdup(name), "/", '_')
                     : g_strdup_printf("unit %" G_GUINT64_FORMAT, dwarf_dieoffset(&unit->die));
  return unit->twin_label = unit_context_keep(unit->context, label);
}
