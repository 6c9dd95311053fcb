#include "output/figures.h"

#include <math.h>

bool times_are_known(const GPtrArray *runs) {
  for (guint i = 0; i < runs->len; i++)
    if (((const struct run *)runs->pdata[i])->times_unknown) return false;
  return true;
}

bool has_recorded_run(const GPtrArray *runs) {
  for (guint i = 0; i < runs->len; i++)
    if (((const struct run *)runs->pdata[i])->origin == ORIGIN_CAUSAL) return true;
  return false;
}

char *place_label(const struct place *place) {
  GString *label = g_string_new(place->function);
  g_string_replace(label, "(anonymous namespace)::", "", 0);
  if (place->kernel && strcmp(label->str, "[kernel]") != 0) {
    g_string_replace(label, "_[k]", "", 0); /* how folded stacks mark the kernel */
    g_string_prepend(label, KERNEL_MARK);
  }
  if (place->inlined) g_string_append(label, INLINED_MARK);
  return g_string_free(label, FALSE);
}

char *place_location(const struct place *place) {
  if (*place->file) return terminal_location(place->file, place->line);
  return *place->module ? g_path_get_basename(place->module) : g_strdup("");
}

static int decimals_of(struct estimate estimate) { return fabs(estimate.value) < 0.995 ? 2 : 1; }

/* Adding zero turns -0.0 into 0.0. */
static double rounded(double percent, int decimals) {
  return round(percent * pow(10, decimals)) / pow(10, decimals) + 0.0;
}

char *saving_text(struct estimate saved) {
  int decimals = decimals_of(saved);
  return g_strdup_printf("%.*f%%", decimals, rounded(saved.value, decimals));
}

char *interval_text(struct estimate saved) {
  int decimals = MAX(-saved.low, saved.high) < 10 ? decimals_of(saved) : 1;
  return g_strdup_printf("%.*f to %.*f", decimals, rounded(saved.low, decimals), decimals,
                         rounded(saved.high, decimals));
}

char *saving_with_interval(struct estimate saved) {
  g_autofree char *amount = saving_text(saved), *interval = interval_text(saved);
  return g_strdup_printf("%s (%s)", amount, interval);
}

char *estimate_text(struct estimate estimate, int needed_width) {
  double value = rounded(estimate.value, 1);
  if (terminal_width() < needed_width) return g_strdup_printf("%+.1f%%", value);
  return g_strdup_printf("%+.1f%% [%.1f, %.1f]", value, rounded(estimate.low, 1),
                         rounded(estimate.high, 1));
}

enum style verdict_style(enum verdict verdict) {
  if (verdict_gains(verdict)) return STYLE_GOOD;
  if (verdict == VERDICT_HARMFUL) return STYLE_BAD;
  return verdict == VERDICT_UNSURE ? STYLE_DIM : STYLE_PLAIN;
}

void table_gain_cell(struct table *table, const struct line_prediction *prediction,
                     int needed_width) {
  if (!prediction) {
    table_take_cell(table, STYLE_PLAIN, NULL);
    return;
  }
  g_autofree char *text = estimate_text(prediction->impact, needed_width);
  table_cell(table, verdict_style(prediction->verdict), "%s%s", prediction->doubts ? "?" : "",
             text);
}

static bool has_doubts(const struct point_prediction *point) {
  for (guint i = 0; i < point->lines->len; i++)
    if (g_array_index(point->lines, struct line_prediction, i).doubts) return true;
  return false;
}

void print_gain_legend(const struct point_prediction *point, const char *addition) {
  g_autofree char *legend =
      g_strdup_printf("the %s saved at \"%s\" if the code took half its time. Any brackets hold a "
                      "95%% interval.%s%s",
                      point->kind == POINT_THROUGHPUT ? "time" : "latency", point->name, addition,
                      has_doubts(point) ? " A ? marks a gain that a warning puts in doubt." : "");
  putchar('\n');
  terminal_print_wrapped("Gain: ", STYLE_BOLD, legend);
}

const char *method_text(enum method method) {
  return method == METHOD_VIRTUAL ? "virtual speedups" : "real slowdowns";
}

const char *doubt_in_full(const struct predictions *predictions, enum doubt doubt) {
  for (guint i = 0; i < predictions->warnings->len; i++)
    if (g_str_has_prefix(predictions->warnings->pdata[i], doubt_text(doubt)))
      return predictions->warnings->pdata[i];
  return doubt_text(doubt);
}

bool warning_is_result(const char *warning) { return g_str_has_prefix(warning, "The run tested "); }

void add_prediction_warnings(GPtrArray *warnings, const GPtrArray *runs,
                             const struct predictions *predictions) {
  if (!has_recorded_run(runs)) return; /* nobody expects gains of imported stacks */
  for (guint i = 0; i < predictions->warnings->len; i++)
    g_ptr_array_add(warnings, g_strdup(predictions->warnings->pdata[i]));
}
