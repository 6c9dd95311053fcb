/* From an address to source. */
#include "debuginfo/binary.h"
#include "debuginfo/names.h"

static const char *symbol_name_at(struct debuginfo *info, uint64_t address) {
  const struct symbol *symbol = symbols_find(binary_symbols(info), address);
  return symbol ? unit_context_keep(&info->context, name_from_symbol(symbol->name)) : NULL;
}

static struct source_frame frame_at(struct unit *unit, uint32_t file, uint32_t line) {
  const char *path = unit_path(unit, file);
  return (struct source_frame){.file = path, .line = path ? line : 0};
}

size_t debuginfo_frames(struct debuginfo *info, uint64_t address, struct source_frame *frames,
                        size_t capacity) {
  if (!capacity) return 0;
  struct unit *unit = binary_unit_at(info, address);
  const struct line_row *row = unit ? line_table_find(unit_lines(unit), address) : NULL;
  struct body *body = unit ? bodies_find(unit_bodies(unit), address) : NULL;
  frames[0] = row ? frame_at(unit, row->file, row->line) : (struct source_frame){0};
  size_t count = 1;
  for (; body && body->caller != NO_INDEX; body = bodies_at(&unit->bodies, body->caller)) {
    frames[count - 1].function = unit_body_name(unit, body);
    if (count == capacity) return count;
    frames[count++] = frame_at(unit, body->call_file, body->call_line);
  }
  const char *outermost = body ? unit_body_name(unit, body) : NULL;
  frames[count - 1].function = outermost ? outermost : symbol_name_at(info, address);
  return count;
}
