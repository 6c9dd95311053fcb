/* Hot spots as tables. */
#include "hotspots/view.h"

#include <inttypes.h>
#include <stdio.h>

enum { PLACES_PER_LOCK = 3 };

static void share_cell(struct table *table, const struct hotspots_view *view, struct cost cost) {
  table_cell(table, cost.time_ns ? STYLE_PLAIN : STYLE_DIM, "%.1f%%",
             cost_share(cost, view->scale.total));
}

static void share_columns(struct table *table, const char *heading) {
  table_column(table, heading, FIT_RIGHT);
  table_optional_column(table, "+/-", FIT_RIGHT);
}

static void share_cells(struct table *table, const struct hotspots_view *view, struct cost cost) {
  share_cell(table, view, cost);
  if (view->scale.off_cpu || view->scale.total.samples <= 0)
    table_take_cell(table, STYLE_PLAIN, NULL);
  else
    table_cell(table, STYLE_DIM, "%.1f", cost_share_error(cost, view->scale.total));
}

static void time_cell(struct table *table, const struct hotspots_view *view, struct cost cost) {
  bool shown = view->scale.times_known && cost.time_ns;
  table_take_cell(table, STYLE_PLAIN, shown ? terminal_duration((double)cost.time_ns) : NULL);
}

static void kind_column(struct table *table, const struct hotspots_view *view) {
  table_optional_column(table, view->scale.off_cpu ? "Kind" : "Kernel", FIT_RIGHT);
}

/* Off the CPU, how the time was spent; on it, the share of all time that was in the kernel. */
static void kind_cell(struct table *table, const struct hotspots_view *view, struct cost cost) {
  if (view->scale.off_cpu && cost.time_ns)
    table_cell(table, STYLE_PLAIN, "%s",
               !cost.sleep_ns ? "wait" : (cost.sleep_ns == cost.time_ns ? "sleep" : "both"));
  else if (cost.kernel_ns)
    share_cell(table, view, (struct cost){.time_ns = cost.kernel_ns});
  else
    table_take_cell(table, STYLE_PLAIN, NULL);
}

static bool of_lines(const struct hotspots_view *view) {
  return view->tree->grouping != GROUP_FUNCTION;
}

static void place_columns(struct table *table, const struct hotspots_view *view) {
  if (of_lines(view)) {
    table_column(table, "Line", FIT_TAIL);
    table_column(table, "Function", FIT_NAME);
  } else {
    table_column(table, "Function", FIT_NAME);
    table_optional_column(table, "Where", FIT_TAIL);
  }
}

/* `line` may name one line of a function; 0 leaves the place as it is. */
static void place_cells(struct table *table, const struct hotspots_view *view, uint32_t index,
                        uint32_t line) {
  struct place place = *CALLTREE_PLACE(view->tree, index);
  if (line) place.line = line;
  g_autofree char *location = place_location(&place);
  if (of_lines(view))
    table_cell(table, STYLE_PLAIN, "%s%s", location, *place.file && !place.line ? ":0" : "");
  table_take_cell(table, STYLE_PLAIN, place_label(&place));
  if (!of_lines(view)) table_cell(table, STYLE_DIM, "%s", location);
}

static void print_omitted(guint shown, guint count) {
  if (count <= shown) return;
  printf("%s%u more; --top 0 shows all.%s\n", terminal_style(STYLE_DIM), count - shown,
         terminal_style(STYLE_PLAIN));
}

static void print_rows(const struct hotspots_view *view, const struct hotspot_row *rows,
                       guint count) {
  bool user_lines = view->tree->grouping == GROUP_USER_LINE;
  struct table *table = table_new();
  bool with_time = view->scale.off_cpu || terminal_width() >= WIDE_TERMINAL;
  share_columns(table, "Self");
  table_column(table, "Inclusive", FIT_RIGHT);
  table_optional_column(table, "Time", FIT_RIGHT);
  kind_column(table, view);
  table_column(table, "Gain", FIT_RIGHT);
  place_columns(table, view);
  for (const struct hotspot_row *row = rows; row < rows + count; row++) {
    share_cells(table, view, row->cost.self);
    share_cell(table, view, row->cost.inclusive);
    time_cell(table, view, with_time ? row->cost.self : (struct cost){0});
    kind_cell(table, view, user_lines || view->scale.off_cpu ? row->cost.self : (struct cost){0});
    table_gain_cell(table, row->gain, WIDE_TERMINAL);
    bool names_line = row->gain && row->gain->kind == TARGET_LINE;
    place_cells(table, view, row->cost.place, names_line ? row->gain->line : 0);
  }
  putchar('\n');
  table_print(table);
}

static void print_calls(const struct hotspots_view *view, const char *heading,
                        const GArray *calls) {
  printf("\n%s%s%s\n", terminal_style(STYLE_BOLD), heading, terminal_style(STYLE_PLAIN));
  if (!calls->len) puts("none");
  struct table *table = table_new();
  share_columns(table, "Share");
  table_optional_column(table, "Time", FIT_RIGHT);
  place_columns(table, view);
  for (guint i = 0; i < MIN(calls->len, view->limit); i++) {
    const struct hotspot *call = &g_array_index(calls, struct hotspot, i);
    share_cells(table, view, call->inclusive);
    time_cell(table, view, call->inclusive);
    place_cells(table, view, call->place, 0);
  }
  table_print(table);
  print_omitted(view->limit, calls->len);
}

static void print_hotspots(const struct hotspots_view *view) {
  const struct hotspot_row *rows = &g_array_index(view->rows, struct hotspot_row, 0);
  guint count = view->rows->len;
  if (!rows->callers) print_rows(view, rows, count);
  for (guint i = 0; i < count && rows->callers; i++) {
    print_rows(view, rows + i, 1);
    print_calls(view, "Called by", rows[i].callers);
    print_calls(view, "Calls", rows[i].callees);
  }
  print_omitted(count, view->row_count);
}

static void print_threads(const struct hotspots_view *view) {
  struct table *table = table_new();
  share_columns(table, "Share");
  table_optional_column(table, "Time", FIT_RIGHT);
  kind_column(table, view);
  table_column(table, "ID", FIT_RIGHT);
  table_column(table, "Thread", FIT_LEFT);
  table_column(table, "Mostly in", FIT_NAME);
  for (guint i = 0; i < MIN(view->threads->len, view->limit); i++) {
    const struct hotspot_group *group = &g_array_index(view->threads, struct hotspot_group, i);
    const struct hotspot *top = &g_array_index(group->hotspots, struct hotspot, 0);
    const struct place *place = CALLTREE_PLACE(view->tree, top->place);
    g_autofree char *name = place->line ? place_location(place) : place_label(place);
    share_cells(table, view, group->cost);
    time_cell(table, view, group->cost);
    kind_cell(table, view, group->cost);
    bool has_id = group->thread->tid && !view->by_thread_name;
    table_take_cell(table, STYLE_PLAIN, has_id ? g_strdup_printf("%d", group->thread->tid) : NULL);
    table_cell(table, STYLE_PLAIN, "%s", group->thread->tid ? group->thread->name : "[the rest]");
    table_cell(table, STYLE_PLAIN, "%s (%.0f%%)", name, cost_share(top->self, group->cost));
  }
  putchar('\n');
  table_print(table);
  print_omitted(view->limit, view->threads->len);
}

static void print_locks(const struct hotspots_view *view) {
  struct table *table = table_new();
  table_column(table, "Lock", FIT_RIGHT);
  table_column(table, "Share", FIT_RIGHT);
  table_optional_column(table, "Time", FIT_RIGHT);
  table_column(table, "Waited for at", FIT_LEFT);
  for (guint i = 0; i < MIN(view->locks->len, view->limit); i++) {
    const struct hotspot_group *lock = &g_array_index(view->locks, struct hotspot_group, i);
    GString *places = g_string_new(NULL);
    for (guint j = 0; j < MIN(lock->hotspots->len, PLACES_PER_LOCK); j++) {
      const struct hotspot *at = &g_array_index(lock->hotspots, struct hotspot, j);
      const struct place *place = CALLTREE_PLACE(view->tree, at->place);
      g_autofree char *name = place->line ? place_location(place) : place_label(place);
      g_string_append_printf(places, "%s%s (%.0f%%)", j ? ", " : "", name,
                             cost_share(at->self, lock->cost));
    }
    table_cell(table, STYLE_PLAIN, "0x%" PRIx64, lock->lock);
    share_cell(table, view, lock->cost);
    time_cell(table, view, lock->cost);
    table_take_cell(table, STYLE_PLAIN, g_string_free(places, FALSE));
  }
  putchar('\n');
  table_print(table);
  print_omitted(view->limit, view->locks->len);
}

static void print_summary(const struct hotspots_view *view) {
  struct cost total = view->scale.total;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *time = terminal_duration((double)total.time_ns);
  if (view->scale.times_known)
    g_string_append(text, time);
  else
    g_string_append_printf(text, "%" PRId64 " samples", total.samples);
  if (view->scale.off_cpu)
    g_string_append(text, " off the CPU, summed over threads");
  else if (view->scale.times_known && total.samples > 0)
    g_string_append_printf(text, " on the CPU, in %" PRId64 " samples", total.samples);
  if (total.kernel_ns)
    g_string_append_printf(text, "; %.1f%% in the kernel",
                           cost_share((struct cost){.time_ns = total.kernel_ns}, total));
  if (view->thread) g_string_append_printf(text, "; thread %s only", view->thread);
  g_string_append(text, total.time_ns ? ". Shares are of that." : ".");
  terminal_print_wrapped("", STYLE_PLAIN, text->str);
}

static bool shows_gains(const struct hotspots_view *view) {
  for (guint i = 0; i < view->rows->len; i++)
    if (g_array_index(view->rows, struct hotspot_row, i).gain) return true;
  return false;
}

void hotspots_print_text(const struct hotspots_view *view) {
  print_summary(view);
  if (view->rows->len) print_hotspots(view);
  if (view->threads && view->threads->len) print_threads(view);
  if (view->locks && view->locks->len) print_locks(view);
  if (shows_gains(view))
    print_gain_legend(
        view->point, of_lines(view)
                         ? ""
                         : " A function's gain includes its callees, unless Where names one line.");
  terminal_print_warnings(view->warnings);
}
