/* From an address to source. */
#include "debuginfo/binary.h"
#include "debuginfo/dwarf/die_names.h"
#include "debuginfo/dwarf/twins.h"
#include "debuginfo/names.h"
#include "debuginfo/search/regions.h"
#include "debuginfo/shared_code.h"

static const char *outermost_name(struct debuginfo *info, struct unit *unit, struct body *body,
                                  uint64_t address) {
  const char *name = body ? unit_body_name(unit, body) : NULL;
  const struct symbols *symbols = binary_symbols(info);
  const struct symbol *symbol = symbols_find(symbols, address);
  if (!symbol) return name;
  char *shared = NULL;
  if (symbol_says_more(symbol->name, body ? &body->die : NULL, name)) {
    char *fuller = name_from_symbol(symbol->name);
    name =
        unit_context_keep(&info->context, body ? name_refined_by_die(&body->die, fuller) : fuller);
  }
  if (!info->symbols_only) shared = shared_code_name(symbols, symbol, name);
  return unit_context_keep(&info->context, shared) ?: name;
}

static struct source_frame frame_at(struct debuginfo *info, struct unit *unit, struct body *body,
                                    uint32_t file, uint32_t line, uint64_t address) {
  const char *path = unit_path(unit, file);
  struct source_frame frame = {.file = path, .line = path ? line : 0};
  if (!frame.line && body) {
    frame.first_line = unit_body_start(unit, body, &frame.first_file);
  } else if (!frame.line) {
    const struct symbol *symbol = symbols_find(binary_symbols(info), address);
    struct line_row row = {0};
    if (symbol && unit_row_at(unit, symbol->address, &row))
      frame.first_file = unit_path(unit, row.file);
    frame.first_line = frame.first_file ? row.line : 0;
  }
  frame.is_units_own = unit->own_path && (frame.first_file ?: path) == unit->own_path;
  if (frame.is_units_own && unit->is_twin) frame.twin = twin_label(unit);
  return frame;
}

static size_t read_frames(struct debuginfo *info, uint64_t address, struct source_frame *frames,
                          size_t capacity) {
  struct unit *unit = binary_unit_at(info, address);
  struct body *body = unit ? unit_body_at(unit, address) : NULL;
  struct line_row row;
  frames[0] = unit && unit_row_at(unit, address, &row)
                  ? frame_at(info, unit, body, row.file, row.line, address)
                  : (struct source_frame){0};
  size_t count = 1;
  while (body && body->caller != NO_INDEX) {
    struct body *caller = bodies_at(&unit->bodies, body->caller);
    frames[count - 1].function = unit_body_name(unit, body);
    /* The outer frames matter most: the user's line is among them. */
    if (count == capacity && count == 1) return count;
    if (count == capacity) memmove(frames + 1, frames + 2, (--count - 1) * sizeof *frames);
    frames[count++] = frame_at(info, unit, caller, body->call_file, body->call_line, address);
    body = caller;
  }
  frames[count - 1].function = outermost_name(info, unit, body, address);
  if (unit) regions_name(info, unit, address, frames, count);
  if (unit) binary_keep_unit(info, unit);
  return count;
}

size_t debuginfo_frames(struct debuginfo *info, uint64_t address, struct source_frame *frames,
                        size_t capacity) {
  BINARY_ENTER(info);
  if (!capacity) return 0;
  size_t count = debuginfo_has_changed(info) ? 0 : read_frames(info, address, frames, capacity);
  if (count && !debuginfo_has_changed(info)) return count;
  frames[0] = (struct source_frame){0};
  return 1;
}
