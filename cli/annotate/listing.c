/* Chooses the lines of source to show, and finds their costs and gains. */
#include "analysis/hotspots/gains.h"
#include "analysis/hotspots/hotspots.h"
#include "annotate/view.h"
#include "common/function_name.h"
#include "debuginfo/scope/scope.h"
#include "output/choices.h"

bool subject_covers(struct annotated_code subject, const char *function, const char *file) {
  if (subject.is_file) return file && path_ends_with(file, subject.name);
  return function && function_has_name(function, subject.name);
}

enum merging { MERGE_ALL, MERGE_FILES, MERGE_LINES };

/* Sums the subject's places. Each sum bears the index of one of the places in it. */
static GArray *sum_subject(const struct calltree *tree, struct annotated_code subject,
                           enum merging merging) {
  g_autofree uint32_t *keys = g_new(uint32_t, tree->places->len + 1);
  g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (uint32_t i = 0; i < tree->places->len; i++) {
    const struct place *place = CALLTREE_PLACE(tree, i);
    keys[i] = NO_INDEX;
    if (!subject_covers(subject, place->function, place->file)) continue;
    char *name = g_strdup_printf("%u %s", merging == MERGE_LINES ? place->line : 0,
                                 merging == MERGE_ALL ? "" : place->file);
    void *first = GUINT_TO_POINTER(i);
    if (g_hash_table_contains(firsts, name)) first = g_hash_table_lookup(firsts, name);
    g_hash_table_insert(firsts, name, first);
    keys[i] = GPOINTER_TO_UINT(first);
  }
  return hotspots_sum(tree, keys, tree->places->len);
}

static int by_number(const void *left, const void *right) {
  const struct annotated_line *a = left, *b = right;
  return (a->number > b->number) - (a->number < b->number);
}

static GArray *sampled_lines(const struct calltree *tree, const GArray *sums, const char *path) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct annotated_line));
  for (guint i = 0; i < sums->len; i++) {
    const struct hotspot *sum = &g_array_index(sums, struct hotspot, i);
    const struct place *place = CALLTREE_PLACE(tree, sum->place);
    struct annotated_line line = {place->line, .self = sum->self, .inclusive = sum->inclusive};
    if (!strcmp(place->file, path)) g_array_append_val(lines, line);
  }
  g_array_sort(lines, by_number);
  return lines;
}

static void add_plain_lines(struct annotated_file *file, int64_t first, int64_t last) {
  for (int64_t number = MAX(first, 1); number <= MIN(last, file->source->lines->len); number++) {
    struct annotated_line line = {(uint32_t)number, source_line(file->source, (uint32_t)number)};
    g_array_append_val(file->lines, line);
  }
}

static void add_with_context(struct annotated_file *file, const GArray *sampled, int64_t context) {
  int64_t next = 1, wanted_until = 0;
  for (guint i = 0; i < sampled->len; i++) {
    struct annotated_line line = g_array_index(sampled, struct annotated_line, i);
    int64_t number = line.number, wanted_from = number - context;
    if (wanted_from > wanted_until + 2) { /* a mark for a gap of one line would save nothing */
      add_plain_lines(file, next, wanted_until);
      next = wanted_from;
    }
    add_plain_lines(file, next, number - 1);
    line.text = source_line(file->source, line.number);
    g_array_append_val(file->lines, line);
    next = number + 1;
    if (number) wanted_until = number + context;
  }
  add_plain_lines(file, next, wanted_until);
}

static void add_gains(struct annotated_file *file, const struct gains *gains, bool off_cpu) {
  for (guint i = 0; i < file->lines->len; i++) {
    struct annotated_line *line = &g_array_index(file->lines, struct annotated_line, i);
    if (off_cpu && !line->inclusive.sleep_ns) continue; /* waits are never sped up */
    line->gain = gains_of_line(gains, file->path, line->number);
  }
}

static char *source_warning(const struct annotated_file *file) {
  if (!*file->path)
    return g_strdup("Some of this code has no line information. Rebuild it with -g or install its "
                    "debug package; --asm shows its instructions.");
  if (file->source->state == SOURCE_CHANGED)
    return g_strdup_printf("%s has changed since the run, so samples may stand beside the wrong "
                           "lines. Run again, or give the old source with --source-dir.",
                           file->path);
  if (file->source->state != SOURCE_MISSING) return NULL;
  return g_strdup_printf("Cannot read %s. If it has moved, say where with --source-dir.",
                         file->path);
}

static void file_clear(void *data) {
  struct annotated_file *file = data;
  source_free(file->source);
  g_array_unref(file->lines);
}

void annotate_source(struct annotate_view *view, const GPtrArray *runs, const struct calltree *tree,
                     struct listing_options options) {
  g_autoptr(GArray) whole = sum_subject(tree, view->subject, MERGE_ALL);
  g_autoptr(GArray) files = sum_subject(tree, view->subject, MERGE_FILES);
  g_autoptr(GArray) lines = sum_subject(tree, view->subject, MERGE_LINES);
  if (whole->len) {
    view->self = g_array_index(whole, struct hotspot, 0).self;
    view->inclusive = g_array_index(whole, struct hotspot, 0).inclusive;
  }
  view->files = g_array_new(FALSE, FALSE, sizeof(struct annotated_file));
  g_array_set_clear_func(view->files, file_clear);
  hotspots_sort_by_inclusive(files);
  struct gains *gains = gains_new(view->point);
  for (guint i = 0; i < files->len; i++) {
    const char *path = CALLTREE_PLACE(tree, g_array_index(files, struct hotspot, i).place)->file;
    struct annotated_file file = {path, source_load(runs, path, options.source_dir),
                                  g_array_new(FALSE, FALSE, sizeof(struct annotated_line))};
    g_autoptr(GArray) sampled = sampled_lines(tree, lines, path);
    add_with_context(&file, sampled, options.context);
    add_gains(&file, gains, view->scale.off_cpu);
    g_array_append_val(view->files, file);
    char *warning = source_warning(&file);
    if (warning) g_ptr_array_add(view->warnings, warning);
  }
  gains_free(gains);
}
