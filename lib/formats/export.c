/* Prepares what all the writers need: the tree, its functions and its numbers. */
#include "formats/export.h"

#include "common/error.h"
#include "common/numbering.h"
#include "common/text.h"
#include "formats/threshold.h"
#include "profile/schema.h"

/* Other tools group by name, so code without one is told apart by where it is. */
static char *name_of(const struct place *place) {
  bool unknown = !strcmp(place->function, "[unknown]");
  if (!unknown || (!*place->file && !*place->module)) return text_printable(place->function);
  g_autofree char *base = g_path_get_basename(*place->file ? place->file : place->module);
  g_autofree char *name = g_strdup_printf("[%s]", base);
  return text_printable(name);
}

static void function_finish(void *data) {
  struct export_function *function = data;
  g_free(function->name);
  g_free(function->file);
  g_free(function->module);
}

static void find_functions(struct export *export) {
  const GArray *places = export->tree->places;
  g_autoptr(GHashTable) numbers = names_new();
  export->functions = g_array_new(FALSE, FALSE, sizeof(struct export_function));
  g_array_set_clear_func(export->functions, function_finish);
  export->function_of_place = g_new(uint32_t, places->len);
  for (unsigned i = 0; i < places->len; i++) {
    const struct place *place = CALLTREE_PLACE(export->tree, i);
    struct export_function function = {name_of(place), text_printable(place->file),
                                       text_printable(place->module)};
    g_autofree char *key = g_strjoin("\n", function.name, function.file, function.module, NULL);
    export->function_of_place[i] = names_number(numbers, key, export->functions->len);
    if (export->function_of_place[i] == export->functions->len)
      g_array_append_val(export->functions, function);
    else
      function_finish(&function);
  }
}

uint32_t export_function_of(const struct export *export, uint32_t node) {
  return export->function_of_place[CALLTREE_NODE(export->tree, node)->place];
}

int64_t *export_times_in(const struct export *export, duration_ns unit) {
  int64_t *values = g_new(int64_t, export->tree->nodes->len);
  duration_ns carried = unit / 2;
  for (unsigned i = 0; i < export->tree->nodes->len; i++) {
    carried += CALLTREE_NODE(export->tree, i)->self.time_ns;
    values[i] = carried / unit;
    carried %= unit;
  }
  return values;
}

static int64_t *sample_counts(const struct calltree *tree) {
  int64_t *values = g_new(int64_t, tree->nodes->len);
  for (unsigned i = 0; i < tree->nodes->len; i++) values[i] = CALLTREE_NODE(tree, i)->self.samples;
  return values;
}

static void add_measure(struct export *export, struct measure measure) {
  export->measures[export->measure_count++] = measure;
}

static void measure_plain_counts(struct export *export) {
  duration_ns weight = export->first_run->sample_weight;
  for (unsigned i = 0; i < export->tree->nodes->len; i++)
    export->rounded |= CALLTREE_NODE(export->tree, i)->self.time_ns % weight != 0;
  add_measure(export,
              (struct measure){"samples", "count", "Samples", export_times_in(export, weight)});
  if (export->rounded && weight >= 1000)
    add_measure(export, (struct measure){"millisamples", "count", "Millisamples",
                                         export_times_in(export, weight / 1000)});
}

static void measure_times(struct export *export) {
  add_measure(export, (struct measure){export->off_cpu ? "off-cpu" : "cpu", "nanoseconds",
                                       "Nanoseconds", export_times_in(export, 1)});
  if (CALLTREE_NODE(export->tree, 0)->inclusive.samples)
    add_measure(export,
                (struct measure){"samples", "count", "Samples", sample_counts(export->tree)});
}

static bool check_total(struct cost total, struct sample_filter filter, GError **error) {
  if (total.time_ns > MAX_TOTAL || total.samples > MAX_TOTAL)
    return FAIL(error, "the samples add up to more than the limit.\nExport fewer files at once.");
  if (total.time_ns || total.samples) return true;
  if (filter.thread)
    return FAIL(error, "no thread \"%s\" has such samples.\nGive --thread a thread's name or ID.",
                filter.thread);
  return FAIL(error, "%s",
              filter.off_cpu ? "there are no samples off the CPU.\n"
                               "Only `causal run` records them. Leave --off-cpu out for the others."
                             : "there are no samples on the CPU.\n"
                               "Profile a longer run, or export the waits with --off-cpu.");
}

bool export_init(struct export *export, const GPtrArray *runs, const struct export_options *options,
                 GError **error) {
  struct calltree *tree =
      calltree_new(runs, options->by_function ? GROUP_FUNCTION : GROUP_LINE, options->filter);
  if (!check_total(CALLTREE_NODE(tree, 0)->inclusive, options->filter, error)) {
    calltree_free(tree);
    return false;
  }
  *export = (struct export){tree, options->filter.off_cpu, runs->pdata[0]};
  find_functions(export);
  if (options->threshold > 0) threshold_apply(export, options->threshold);
  if (export->first_run->times_unknown)
    measure_plain_counts(export);
  else
    measure_times(export);
  return true;
}

void export_finish(struct export *export) {
  for (unsigned i = 0; i < export->measure_count; i++) g_free(export->measures[i].self);
  g_free(export->function_of_place);
  g_array_unref(export->functions);
  calltree_free(export->tree);
}
