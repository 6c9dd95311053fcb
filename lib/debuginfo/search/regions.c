#include "debuginfo/search/regions.h"

#include "debuginfo/dwarf/die_names.h"
#include "debuginfo/names.h"

struct function {
  const char *name, *file;
  uint32_t first_line;
};

static bool is_nameless(const char *name) {
  return name && *name == '.' && symbol_is_outlined(name);
}

/* With -gline-tables-only, a function into which nothing is inlined has only its symbol. */
static struct function function_at(struct debuginfo *info, struct unit *unit, uint64_t address,
                                   bool outermost) {
  const struct bodies *bodies = unit_bodies(unit);
  struct body *body = bodies_find(bodies, address);
  while (body && body->caller != NO_INDEX && (outermost || is_nameless(unit_body_name(unit, body))))
    body = bodies_at(bodies, body->caller);
  struct function found = {0};
  if (body) {
    found.name = unit_body_name(unit, body);
    found.first_line = unit_body_start(unit, body, &found.file);
  }
  const struct symbol *symbol = symbols_find(binary_symbols(info), address);
  if (!symbol || (body && body->caller != NO_INDEX)) return found;
  if (symbol_says_more(symbol->name, body ? &body->die : NULL, found.name))
    found.name = unit_context_keep(&info->context, name_from_symbol(symbol->name));
  struct line_row row;
  if (!body && unit_row_at(unit, symbol->address, &row))
    found = (struct function){found.name, unit_path(unit, row.file), row.line};
  return found;
}

/* It starts the threads on the line of the pragma: the region's first line, or the last one before
 * that to have code. */
static const char *find_starter(struct debuginfo *info, struct unit *unit, struct function region) {
  const char *nearest = NULL;
  uint32_t nearest_line = 0;
  const GArray *rows = unit_rows(unit);
  for (guint i = 0; nearest_line < region.first_line && i < rows->len; i++) {
    const struct line_row *row = &g_array_index(rows, struct line_row, i);
    if (row->is_end || row->line <= nearest_line || row->line > region.first_line ||
        unit_path(unit, row->file) != region.file)
      continue;
    struct function function = function_at(info, unit, row->address, false);
    if (!function.name || is_nameless(function.name)) continue;
    /* A lambda on the region's first line is written inside it. */
    if (function.first_line >= region.first_line && strstr(function.name, "operator()")) continue;
    nearest = function.name;
    nearest_line = row->line;
  }
  return nearest;
}

void regions_name(struct debuginfo *info, struct unit *unit, uint64_t address,
                  struct source_frame *frames, size_t count) {
  for (size_t i = count; i--;) {
    if (!is_nameless(frames[i].function)) continue;
    const char *starter = i + 1 < count
                              ? frames[i + 1].function
                              : find_starter(info, unit, function_at(info, unit, address, true));
    frames[i].function = starter ?: frames[i].function;
  }
}
