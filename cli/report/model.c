#include "report/model.h"

#include "analysis/explain/passing.h"
#include "analysis/predict/gain.h"
#include "common/text.h"
#include "output/figures.h"

static void index_tails(GHashTable *tails, const struct run *run) {
  for (guint i = 0; i < run->files->len; i++) {
    const char *path = RUN_AT(run, files, source_file, i)->path;
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
      tail += *tail == '/';
      const char *owner = g_hash_table_lookup(tails, tail);
      g_hash_table_insert(tails, (char *)tail,
                          (char *)(!owner || !strcmp(owner, path) ? path : ""));
    }
  }
}

/* A program with symbols but no lines is ranked by its functions, which lead the wholes. */
static void rank_functions_if_need_be(struct point_prediction *point) {
  guint count = 0;
  while (!point->lines->len && count < point->wholes->len &&
         AT(point->wholes, line_prediction, count)->kind == TARGET_FUNCTION)
    count++;
  for (guint i = 0; i < count; i++) g_array_ref(AT(point->wholes, line_prediction, i)->curve);
  g_array_append_vals(point->lines, point->wholes->data, count);
  g_array_remove_range(point->wholes, 0, count);
}

/* An unsure figure that passes half of the time, or whose interval spans that, is mere noise. */
static bool is_wild(const struct line_prediction *line) {
  return line->verdict == VERDICT_UNSURE &&
         MAX(line->impact.value, line->impact.high - line->impact.low) > 50;
}

static void put_gains_before_wild_figures(GArray *lines) {
  guint end = lines->len, kept = 0;
  while (end && !verdict_gains(AT(lines, line_prediction, end - 1)->verdict)) end--;
  g_autoptr(GArray) wild = g_array_new(FALSE, FALSE, sizeof(struct line_prediction));
  for (guint i = 0; i < end; i++)
    if (is_wild(AT(lines, line_prediction, i)))
      g_array_append_vals(wild, AT(lines, line_prediction, i), 1);
    else
      *AT(lines, line_prediction, kept++) = *AT(lines, line_prediction, i);
  for (guint i = 0; i < wild->len; i++)
    *AT(lines, line_prediction, kept + i) = *AT(wild, line_prediction, i);
}

/* Someone who asks for a percentile wants the flows first. */
static void choose_points(struct report *report, const char *name) {
  const GArray *all = report->predictions->points;
  int flows = 0;
  for (guint i = 0; i < all->len; i++) {
    struct point_prediction *point = &g_array_index(all, struct point_prediction, i);
    if (name && strcmp(name, point->name) != 0) continue;
    rank_functions_if_need_be(point);
    put_gains_before_wild_figures(point->lines);
    bool leads = report->metric != METRIC_MEAN && point->kind == POINT_FLOW;
    g_ptr_array_insert(report->points, leads ? flows++ : -1, point);
  }
}

static bool has_line(const struct point_prediction *point, const struct line_prediction *wanted) {
  for (guint i = 0; i < point->lines->len; i++) {
    const struct line_prediction *line = POINT_LINE(point, i);
    if (line->kind == wanted->kind && line->line == wanted->line &&
        !strcmp(line->file, wanted->file))
      return true;
  }
  return false;
}

static void warn_of_unranked(struct report *report, const struct point_prediction *point,
                             const struct point_prediction *by_mean) {
  enum { MOST_NAMED = 3 };
  if (!point->lines->len || point->lines->len >= by_mean->lines->len) return;
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0, named = 0; i < by_mean->lines->len && named < MOST_NAMED; i++) {
    if (has_line(point, POINT_LINE(by_mean, i))) continue;
    g_autofree char *label = report_line_label(report, POINT_LINE(by_mean, i));
    g_string_append_printf(names, "%s%s", named++ ? ", " : "", label);
  }
  if (!names->len) return;
  guint unranked = by_mean->lines->len - point->lines->len;
  if (unranked > MOST_NAMED) g_string_append_printf(names, " and %u more", unranked - MOST_NAMED);
  g_ptr_array_add(
      report->warnings,
      g_strdup_printf("The ranking for the %s of \"%s\" leaves out %s: too few requests "
                      "ended in those experiments. Run longer, or name lines with --fixed-line.",
                      metric_name(report->metric), point->name, names->str));
}

/* A percentile needs more requests than a mean, and the line that sets it may be short of them. */
static void check_percentiles(struct report *report) {
  struct predictions *by_mean = predict_lines(report->input->runs, METRIC_MEAN);
  for (guint i = 0; i < report->points->len; i++) {
    const struct point_prediction *point = report->points->pdata[i];
    for (guint j = 0; j < by_mean->points->len; j++) {
      const struct point_prediction *other =
          &g_array_index(by_mean->points, struct point_prediction, j);
      if (other->kind == point->kind && !strcmp(other->name, point->name))
        warn_of_unranked(report, point, other);
    }
  }
  predictions_free(by_mean);
}

static void *copy_text(const void *text, G_GNUC_UNUSED void *unused) { return g_strdup(text); }

static void add_functions(GHashTable *names, const GArray *figures) {
  for (guint i = 0; i < figures->len; i++) {
    const struct line_prediction *figure = &g_array_index(figures, struct line_prediction, i);
    if (figure->kind == TARGET_FUNCTION) g_hash_table_add(names, (char *)figure->function);
  }
}

static GHashTable *find_passing(const struct report *report) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  const struct point_prediction *point = report_leading_point(report);
  if (point) add_functions(names, point->lines);
  if (point) add_functions(names, point->wholes);
  return passing_functions(report->input->runs, names);
}

/* Those that single lines and functions were tested at, if they are few. */
static GArray *asked_speedups(const GPtrArray *runs) {
  enum { MOST_SHOWN = 4 };
  bool tried[101] = {0};
  for (guint i = 0; i < runs->len; i++) {
    const struct run *run = runs->pdata[i];
    for (guint j = 0; j < run->experiments->len; j++) {
      const struct experiment *experiment = RUN_AT(run, experiments, experiment, j);
      tried[MIN(experiment->speedup, 100)] |= experiment->target != NO_INDEX && !experiment->slows;
    }
  }
  GArray *speedups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  for (uint32_t speedup = 1; speedup <= 100; speedup++)
    if (tried[speedup]) g_array_append_val(speedups, speedup);
  if (speedups->len && speedups->len <= MOST_SHOWN) return speedups;
  return g_array_append_vals(g_array_set_size(speedups, 0), &(uint32_t){IMPACT_SPEEDUP}, 1);
}

/* With no line to rank, what `causal run --faster` found is the answer. */
static char *take_results(GPtrArray *warnings) {
  GString *results = g_string_new(NULL);
  for (guint i = 0; i < warnings->len;)
    if (warning_is_result(warnings->pdata[i])) {
      g_autofree char *result = g_ptr_array_steal_index(warnings, i);
      g_string_append_printf(results, "%s%s", results->len ? " " : "", result);
    } else {
      i++;
    }
  return g_string_free(results, !results->len);
}

void report_init(struct report *report, const struct input *input, struct report_options options) {
  enum metric metric = options.metric;
  *report = (struct report){.input = input,
                            .metric = metric,
                            .source_dir = options.source_dir,
                            .sources = report_sources_new(input->runs, options.source_dir),
                            .predictions = predict(input->runs, metric),
                            .points = g_ptr_array_new(),
                            .warnings = g_ptr_array_new_with_free_func(g_free),
                            .tails = g_hash_table_new(g_str_hash, g_str_equal)};
  report->overview = overview_new(input->runs, report->predictions);
  choose_points(report, options.point);
  report->passing = find_passing(report);
  report->threads = thread_summary_of(report->predictions->contexts);
  report->ranges = ranges_new(report_leading_point(report), report->sources);
  report->speedups = asked_speedups(input->runs);
  g_ptr_array_extend(report->warnings, input->warnings, copy_text, NULL);
  g_ptr_array_extend(report->warnings, report->predictions->warnings, copy_text, NULL);
  for (guint i = 0; i < input->runs->len; i++) index_tails(report->tails, input->runs->pdata[i]);
  if (metric != METRIC_MEAN) check_percentiles(report);
  if (!report_leading_point(report)) report->tested_changes = take_results(report->warnings);
}

void report_finish(struct report *report) {
  g_free(report->tested_changes);
  g_hash_table_unref(report->tails);
  g_hash_table_unref(report->passing);
  thread_summary_finish(&report->threads);
  ranges_free(report->ranges);
  g_array_unref(report->speedups);
  report_sources_free(report->sources);
  g_ptr_array_unref(report->warnings);
  g_ptr_array_unref(report->points);
  overview_free(report->overview);
  predictions_free(report->predictions);
}

const struct point_prediction *report_leading_point(const struct report *report) {
  for (guint i = 0; i < report->points->len; i++) {
    const struct point_prediction *point = report->points->pdata[i];
    if (point->lines->len) return point;
  }
  return NULL;
}

GPtrArray *report_warnings_beyond(const struct report *report, uint32_t doubts) {
  GPtrArray *warnings = g_ptr_array_new();
  for (guint i = 0; i < report->warnings->len; i++) {
    bool repeats = false;
    for (int bit = 0; bit < DOUBT_COUNT; bit++)
      repeats |= doubts >> bit & 1 &&
                 !strcmp(report->warnings->pdata[i], doubt_in_full(report->predictions, 1 << bit));
    if (!repeats) g_ptr_array_add(warnings, report->warnings->pdata[i]);
  }
  return warnings;
}

const struct run *report_run(const struct report *report) {
  const GPtrArray *runs = report->input->runs;
  return runs->pdata[runs->len - 1];
}

const char *metric_name(enum metric metric) {
  static const char *const names[METRIC_COUNT] = {"mean", "p50", "p90", "p99"};
  return names[metric];
}

const char *report_metric_name(const struct report *report, const struct point_prediction *point) {
  return metric_name(point->kind == POINT_FLOW ? report->metric : METRIC_MEAN);
}

uint32_t report_speedup(const struct report *report) {
  for (guint i = 0; i < report->speedups->len; i++)
    if (INDEX_AT(report->speedups, i) == IMPACT_SPEEDUP) return IMPACT_SPEEDUP;
  return INDEX_AT(report->speedups, report->speedups->len - 1);
}

struct estimate report_saving(const struct point_prediction *point,
                              const struct line_prediction *line, uint32_t speedup) {
  if (speedup == IMPACT_SPEEDUP) return line->impact;
  for (guint i = 0; i < line->curve->len; i++)
    if (AT(line->curve, curve_entry, i)->line_speedup == speedup)
      return AT(line->curve, curve_entry, i)->program_speedup;
  g_autoptr(GArray) cover = cover_subject(point->model->tests->contexts, line->subject);
  struct calculator *calculator = calculator_new(point->model);
  struct estimate saved = calculator_gain(calculator, cover, speedup / 100.0).saved;
  calculator_free(calculator);
  return saved;
}

const struct line_prediction *report_best(const struct report *report, const GArray *figures,
                                          enum target_kind kind) {
  for (guint i = 0; i < figures->len; i++) {
    const struct line_prediction *figure = AT(figures, line_prediction, i);
    if (figure->kind == kind && verdict_gains(figure->verdict) && !report_folds(report, figure))
      return figure;
  }
  return NULL;
}

bool report_folds(const struct report *report, const struct line_prediction *line) {
  return line->kind == TARGET_FUNCTION && g_hash_table_contains(report->passing, line->function);
}

const char *report_file_label(const struct report *report, const char *path) {
  for (const char *tail = path + strlen(path); tail > path; tail--) {
    if (tail[-1] != '/') continue;
    if (g_strcmp0(g_hash_table_lookup(report->tails, tail), path) == 0) return tail;
  }
  return path;
}

char *report_label(const struct report *report, const char *file, uint32_t line) {
  g_autofree char *tail = text_printable(report_file_label(report, file));
  return g_strdup_printf("%s:%u", tail, line);
}

char *report_line_label(const struct report *report, const struct line_prediction *line) {
  if (line->kind == TARGET_LINE) return report_label(report, line->file, line->line);
  if (line->kind == TARGET_FILE) return text_printable(report_file_label(report, line->file));
  g_autofree char *brief = brief_function_name(line->function);
  g_autofree char *name = text_printable(brief);
  if (line->kind != TARGET_FUNCTION)
    return g_strconcat(line->kind == TARGET_THREAD ? "thread:" : "", name, NULL);
  return g_strconcat(name, strchr(name, '(') ? "" : "()", NULL);
}

char *report_hot_label(const struct report *report, const struct hot_line *line) {
  return *line->file ? report_label(report, line->file, line->line)
                     : text_printable(line->function);
}
