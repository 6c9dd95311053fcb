#include "report/text.h"

#include "common/text.h"
#include "output/markdown.h"
#include "output/table.h"
#include "report/reasons.h"
#include "report/sentences.h"

#include <inttypes.h>

enum { DETAILED_LINES = 3, CHAIN_FUNCTIONS = 3, SMALLEST_CHAIN_PERCENT = 10 };

static void print_paragraph(char *taken_text) {
  if (*g_strchomp(taken_text)) terminal_print_wrapped("", STYLE_PLAIN, taken_text);
  g_free(taken_text);
}

static char *trimmed(const char *source) {
  return g_strstrip(g_strdelimit(g_strdup(source), "\t", ' '));
}

static void print_chain(const struct report *report, const struct caller_chain *chain) {
  g_autofree char *prefix = g_strdup_printf("  %3.0f%% from ", chain->share);
  g_autofree char *site = report_label(report, chain->callers[0]->file, chain->callers[0]->line);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *nearest = brief_function_name(chain->callers[0]->function);
  g_string_printf(text, "%s (%s)", nearest, site);
  for (uint32_t i = 1; i < MIN(chain->length, CHAIN_FUNCTIONS); i++) {
    g_autofree char *name = brief_function_name(chain->callers[i]->function);
    g_string_append_printf(text, " < %s", name);
  }
  terminal_print_wrapped(prefix, STYLE_DIM, text->str);
}

static void print_details(const struct report *report, const struct line_prediction *line) {
  g_autoptr(GArray) chains = overview_callers(report->overview, line, CHAINS_PER_LINE);
  g_autofree char *source = trimmed(line->source);
  if (!*source && !chains->len) return;
  g_autofree char *label = report_line_label(report, line);
  putchar('\n');
  g_autofree char *function = brief_function_name(line->kind == TARGET_LINE ? line->function : "");
  print_paragraph(g_strconcat(label, *function ? " in " : "", function, NULL));
  if (*source) terminal_print_wrapped("  | ", STYLE_DIM, source);
  for (guint i = 0; i < chains->len; i++)
    if (!i || AT(chains, caller_chain, i)->share >= SMALLEST_CHAIN_PERCENT)
      print_chain(report, AT(chains, caller_chain, i));
}

static char *describe_point(const struct report *report, const struct point_prediction *point) {
  g_autofree char *name = text_printable(point->name);
  g_autofree char *baseline = terminal_duration(point->baseline_ns);
  GString *text = g_string_new(NULL);
  if (point->is_work)
    g_string_printf(text, "Progress is the program's own work (the point \"%s\"): ", name);
  else
    g_string_printf(text, "Point \"%s\": %" PRId64 " visit%s, ", name, point->visits,
                    plural(point->visits));
  if (point->baseline_ns > 0 && point->kind != POINT_THROUGHPUT)
    g_string_append_printf(text, "%s latency %s with no experiment running, ",
                           report_metric_name(report, point), baseline);
  else if (point->baseline_ns > 0 && !point->is_work)
    g_string_append_printf(text, "one every %s, ", baseline);
  g_string_append_printf(text, "%u experiment%s with %s.", point->experiments,
                         plural(point->experiments), method_text(point->method));
  return g_string_free(text, FALSE);
}

static char *explain_columns(const struct report *report, const struct point_prediction *point) {
  uint32_t speedup = report_speedup(report);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "\"Saves\" is the %s saved if the code took ",
                  point->kind == POINT_THROUGHPUT ? "time" : "latency");
  if (speedup == IMPACT_SPEEDUP)
    g_string_append(text, "half its time.");
  else if (speedup == 100)
    g_string_append(text, "no time at all.");
  else
    g_string_append_printf(text, "%u%% less time.", speedup);
  g_string_append(text, " \"Share\" is of all time on the CPU or asleep.");
  if (point->model->windows.grouped)
    g_string_append(
        text,
        " A figure rests on experiments on its group of code or, with a *, on that very code too.");
  return g_string_free(text, FALSE);
}

static void print_reasons(const struct report *report, const struct point_prediction *point) {
  g_autoptr(GPtrArray) reasons = report_reasons(report, point);
  if (reasons->len) putchar('\n');
  for (guint i = 0; i < reasons->len; i++)
    terminal_print_wrapped(i ? "     " : "Why: ", STYLE_BOLD, reasons->pdata[i]);
}

/* Returns the doubts that it explained. */
static uint32_t print_point(const struct report *report, const struct point_prediction *point,
                            guint top) {
  print_paragraph(sentence_for_point(report, point));
  print_paragraph(sentence_for_settling(point));
  print_reasons(report, point);
  putchar('\n');
  print_paragraph(describe_point(report, point));
  print_paragraph(explain_columns(report, point));
  uint32_t doubts = print_rankings(report, point, top);
  guint detailed = MIN(point->lines->len, top ? MIN(top, DETAILED_LINES) : DETAILED_LINES);
  for (guint i = 0; i < detailed && !markdown_is_chosen(); i++) {
    enum verdict verdict = POINT_LINE(point, i)->verdict;
    if (verdict_gains(verdict) || verdict == VERDICT_UNSURE)
      print_details(report, POINT_LINE(point, i));
  }
  return doubts;
}

static void print_hottest(const struct report *report, guint top) {
  guint count = MIN(report->overview->hot_lines->len, top ? top : DEFAULT_TOP_LINES);
  if (!count) return;
  putchar('\n');
  print_paragraph(g_strdup("Where the time went, which need not be what is worth speeding up:"));
  putchar('\n');
  struct table *table = table_new();
  table_column(table, "Share", FIT_RIGHT);
  table_column(table, "Line", FIT_TAIL);
  table_column(table, "Function", FIT_NAME);
  table_minor_column(table, "Source", FIT_CODE);
  for (guint i = 0; i < count; i++) {
    const struct hot_line *line = REPORT_HOT_LINE(report, i);
    table_cell(table, STYLE_PLAIN, "%.1f%%", line->share);
    table_take_cell(table, STYLE_PLAIN, *line->file ? report_hot_label(report, line) : NULL);
    table_cell(table, STYLE_PLAIN, "%s", line->function);
    table_take_cell(table, STYLE_DIM, trimmed(line->source));
  }
  table_print(table);
}

static void print_totals(const struct report *report) {
  const struct overhead *overhead = &report->overview->overhead;
  int64_t samples = report->predictions->samples;
  g_autofree char *runs = runs_text(report->input->runs->len, overhead->launches);
  g_autofree char *wall = terminal_duration((double)overhead->wall_ns);
  g_autofree char *cost = sentence_for_overhead(overhead);
  putchar('\n');
  print_paragraph(g_strdup_printf("%" PRId64 " sample%s from %s%s%s. %s", samples, plural(samples),
                                  runs, overhead->wall_ns ? ", " : "",
                                  overhead->wall_ns ? wall : "", cost));
}

void report_print_text(const struct report *report, guint top) {
  const struct point_prediction *leading = report_leading_point(report);
  uint32_t doubts = 0;
  for (guint i = 0; i < report->points->len; i++) {
    const struct point_prediction *point = report->points->pdata[i];
    if (!point->lines->len) continue;
    if (point != leading) fputs("\n\n", stdout);
    doubts |= print_point(report, point, top);
  }
  if (!leading) print_paragraph(sentence_for_report(report));
  g_autoptr(GPtrArray) warnings = report_warnings_beyond(report, doubts);
  terminal_print_warnings(warnings);
  if (!leading) print_hottest(report, top);
  print_totals(report);
}
