/* From a line to addresses. */
#include "debuginfo/binary.h"
#include "debuginfo/scope/scope.h"
#include "debuginfo/scope/source_path.h"

/* Somewhere to break for one copy of the line. */
struct line_match {
  const void *copy, *function; /* its body, and the body that holds that and is not inlined */
  uint64_t address;
  uint64_t distance; /* from the function's entry; wraps, so that a cold part below it comes last */
  bool is_statement;
};

struct search {
  const char *file;
  uint32_t line, nearest;
  GArray *entries; /* or NULL */
  bool knows_file, found;
  /* For the unit being searched: */
  struct unit *unit;
  bool *is_wanted_file; /* by file number */
  GArray *places;
};

static bool wants_file(const struct search *search, uint32_t file) {
  return file < unit_file_count(search->unit) && search->is_wanted_file[file];
}

static uint32_t lines_apart(uint32_t a, uint32_t b) { return a > b ? a - b : b - a; }

/* Of two lines equally near, the later wins, as in a debugger. */
static void note_code(struct search *search, uint32_t line) {
  if (!line) return;
  uint32_t gap = lines_apart(line, search->line), best = lines_apart(search->nearest, search->line);
  if (!search->nearest || gap < best || (gap == best && line > search->nearest))
    search->nearest = line;
  search->found |= line == search->line;
}

/* A statement may begin at an instruction that belongs to something inlined into it. Its own body
 * is the one there that is in its file and was declared last before it. */
static const struct body *body_of_line(const struct search *search, uint64_t address) {
  const struct bodies *bodies = unit_bodies(search->unit);
  struct line_row row;
  uint32_t file = unit_row_at(search->unit, address, &row) ? row.file : NO_INDEX;
  struct body *best = NULL;
  int best_line = -1;
  for (struct body *body = bodies_find(bodies, address); body;
       body = bodies_at(bodies, body->caller)) {
    int line = 0;
    dwarf_decl_line(&body->die, &line);
    if (wants_file(search, file) && (uint32_t)line <= search->line && line > best_line) {
      best = body;
      best_line = line;
    }
    if (!best && body->caller == NO_INDEX) best = body;
    file = body->call_file;
  }
  return best;
}

static void add_place(struct debuginfo *info, struct search *search, const struct body *body,
                      struct line_match place) {
  place.copy = body;
  while (body && body->caller != NO_INDEX) body = bodies_at(&search->unit->bodies, body->caller);
  place.function = body;
  if (!body) place.copy = place.function = symbols_find(binary_symbols(info), place.address);
  place.distance = place.address - (body ? body->entry : 0);
  g_array_append_val(search->places, place);
}

static void search_rows(struct debuginfo *info, struct search *search) {
  const GArray *rows = unit_rows(search->unit);
  for (guint i = 0; i < rows->len; i++) {
    const struct line_row *row = &g_array_index(rows, struct line_row, i);
    if (row->is_end || !row->line || !wants_file(search, row->file)) continue;
    bool is_empty = row[1].address == row->address;
    if (is_empty && (!search->entries || !row->is_statement || row[1].is_end)) continue;
    note_code(search, row->line);
    if (row->line == search->line && search->entries)
      add_place(info, search, body_of_line(search, row->address),
                (struct line_match){.address = row->address, .is_statement = row->is_statement});
  }
}

static void search_inlined_calls(struct debuginfo *info, struct search *search) {
  const struct bodies *bodies = unit_bodies(search->unit);
  for (guint i = 0; i < bodies->all->len; i++) {
    const struct body *body = bodies_at(bodies, i);
    if (!body->call_line || !wants_file(search, body->call_file)) continue;
    note_code(search, body->call_line);
    if (body->call_line == search->line && search->entries)
      add_place(info, search, bodies_at(bodies, body->caller),
                (struct line_match){.address = body->entry});
  }
}

static int compare_places(const void *first, const void *second) {
  const struct line_match *a = first, *b = second;
  if (a->is_statement != b->is_statement) return b->is_statement - a->is_statement;
  return (a->distance > b->distance) - (a->distance < b->distance);
}

/* Takes the first statement of each copy. Other places count only where a function has none. */
static void choose_places(struct search *search) {
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) addresses = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_array_sort(search->places, compare_places);
  for (guint i = 0; i < search->places->len; i++) {
    struct line_match *place = &g_array_index(search->places, struct line_match, i);
    if (place->is_statement)
      g_hash_table_add(functions, (void *)place->function);
    else if (g_hash_table_contains(functions, place->function))
      continue;
    if (g_hash_table_add(copies, (void *)place->copy) &&
        g_hash_table_add(addresses, &place->address))
      g_array_append_val(search->entries, place->address);
  }
}

static bool mark_wanted_files(struct search *search) {
  bool any = false;
  for (uint32_t file = 0; file < unit_file_count(search->unit); file++) {
    const char *path = unit_path(search->unit, file);
    search->is_wanted_file[file] = path && path_has_name(path, search->file);
    any |= search->is_wanted_file[file];
  }
  return any;
}

static void search_unit(struct debuginfo *info, struct search *search, struct unit *unit) {
  search->unit = unit;
  search->is_wanted_file = g_new0(bool, unit_file_count(unit));
  search->places = g_array_new(FALSE, FALSE, sizeof(struct line_match));
  if (mark_wanted_files(search)) {
    search->knows_file = true;
    search_rows(info, search);
    search_inlined_calls(info, search);
    choose_places(search);
  }
  g_array_unref(search->places);
  g_free(search->is_wanted_file);
}

enum line_search debuginfo_find_line(struct debuginfo *info, const char *file, uint32_t line,
                                     GArray *entries, uint32_t *nearest) {
  BINARY_ENTER(info);
  if (debuginfo_has_changed(info)) return LINE_FILE_UNKNOWN;
  g_autofree char *normalised = source_path_join(NULL, file);
  struct search search = {.file = normalised, .line = line, .entries = entries};
  GArray *units = binary_units(info);
  for (guint i = 0; i < units->len && (entries || !search.found); i++) {
    struct unit *unit = &g_array_index(units, struct unit, i);
    search_unit(info, &search, unit);
    binary_leave_unit(info, unit);
  }
  if (nearest) *nearest = search.nearest;
  if (search.found) return LINE_FOUND;
  return search.knows_file ? LINE_HAS_NO_CODE : LINE_FILE_UNKNOWN;
}
