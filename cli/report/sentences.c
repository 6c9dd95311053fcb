#include "report/sentences.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>

char *measure_text(const struct report *report, const struct point_prediction *point) {
  if (point->kind == POINT_THROUGHPUT) return g_strdup("the time");
  return g_strdup_printf("%s latency", report_metric_name(report, point));
}

/* Such as "halving app.c:2". */
static char *action_text(const struct report *report, const struct line_prediction *line) {
  g_autofree char *label = report_line_label(report, line);
  uint32_t speedup = report_speedup(report);
  if (speedup == IMPACT_SPEEDUP) return g_strconcat("halving ", label, NULL);
  if (speedup == 100) return g_strconcat("removing all the time of ", label, NULL);
  return g_strdup_printf("taking %u%% off %s", speedup, label);
}

char *sentence_for_line(const struct report *report, const struct point_prediction *point,
                        const struct line_prediction *line) {
  struct estimate saved = report_saving(point, line, report_speedup(report));
  bool harms = line->verdict == VERDICT_HARMFUL;
  g_autofree char *action = action_text(report, line), *measure = measure_text(report, point);
  g_autofree char *amount = saving_text(harms ? negated(saved) : saved),
                  *interval = interval_text(harms ? negated(saved) : saved);
  if (harms || verdict_gains(line->verdict))
    return g_strdup_printf("%s %s%s of %s (%s) by %s.", harms ? "Lose" : "Save",
                           line->at_most ? "at most " : "", amount, measure, interval, action);
  action[0] = g_ascii_toupper(action[0]);
  return g_strdup_printf("%s %s: it would save %s%% of %s.", action,
                         line->verdict == VERDICT_NO_EFFECT ? "would gain next to nothing"
                                                            : "needs more data",
                         interval, measure);
}

static void append_line(GString *text, const struct report *report,
                        const struct point_prediction *point, const struct line_prediction *line) {
  g_autofree char *sentence = sentence_for_line(report, point, line);
  g_string_append(text, sentence);
}

static const struct line_prediction *first_unsure(const struct report *report,
                                                  const struct point_prediction *point) {
  for (guint i = 0; i < point->lines->len; i++)
    if (POINT_LINE(point, i)->verdict == VERDICT_UNSURE &&
        !report_folds(report, POINT_LINE(point, i)))
      return POINT_LINE(point, i);
  return NULL;
}

/* In a program of many small lines, a function is the better answer. */
static void append_function(GString *text, const struct report *report,
                            const struct point_prediction *point,
                            const struct line_prediction *best) {
  const struct line_prediction *function = report_best(report, point->wholes, TARGET_FUNCTION);
  if (!function || function->impact.low <= best->impact.high) return;
  g_autofree char *action = action_text(report, function);
  action[0] = g_ascii_toupper(action[0]);
  g_autofree char *amount = saving_text(report_saving(point, function, report_speedup(report)));
  g_string_append_printf(text, " %s would save %s%s.", action, function->at_most ? "at most " : "",
                         amount);
}

/* NULL if the hottest line was not tested. */
static const struct line_prediction *hottest_line(const struct report *report,
                                                  const struct point_prediction *point) {
  const struct hot_line *hot = overview_hottest(report->overview);
  for (guint i = 0; hot && i < point->lines->len; i++) {
    const struct line_prediction *line = POINT_LINE(point, i);
    if (line->kind == TARGET_LINE && line->line == hot->line && !strcmp(line->file, hot->file))
      return line;
  }
  return NULL;
}

static void append_hottest(GString *text, const struct report *report,
                           const struct point_prediction *point,
                           const struct line_prediction *hottest) {
  if (hottest->verdict == VERDICT_UNSURE) return;
  g_autofree char *label = report_line_label(report, hottest);
  g_string_append_printf(text, " The hottest line, %s, would ", label);
  g_autofree char *amount = saving_text(report_saving(point, hottest, report_speedup(report)));
  if (verdict_gains(hottest->verdict))
    g_string_append_printf(text, "save %s.", amount);
  else
    g_string_append(text, hottest->verdict == VERDICT_HARMFUL ? "make it worse." : "gain nothing.");
}

char *sentence_for_point(const struct report *report, const struct point_prediction *point) {
  if (!point->lines->len) {
    g_autofree char *name = text_printable(point->name);
    return g_strdup_printf("There is no prediction for \"%s\".", name);
  }
  GString *text = g_string_new(NULL);
  const struct line_prediction *best =
      report_best(report, point->lines, POINT_LINE(point, 0)->kind);
  const struct line_prediction *unsure = first_unsure(report, point);
  if (best) {
    const struct line_prediction *hottest = hottest_line(report, point);
    append_line(text, report, point, best);
    if (best->doubts) g_string_append(text, " That figure is in doubt.");
    if (point->settled || point->seconds_to_settle > 0)
      g_string_append(text,
                      point->settled ? " The ranking is settled." : " The ranking is not settled.");
    append_function(text, report, point, best);
    if (hottest && hottest != best) append_hottest(text, report, point, hottest);
  } else if (unsure) {
    g_string_append(text, "No line is yet known to be worth speeding up. ");
    append_line(text, report, point, unsure);
  } else {
    g_string_append(text, "No line is worth speeding up.");
  }
  return g_string_free(text, FALSE);
}

char *sentence_for_report(const struct report *report) {
  const struct point_prediction *point = report_leading_point(report);
  if (point) return sentence_for_point(report, point);
  return text_printable(report->tested_changes ?: "There are no predictions.");
}

char *sentence_for_settling(const struct point_prediction *point) {
  double seconds = ceil(point->seconds_to_settle);
  if (point->settled || seconds <= 0) return g_strdup("");
  const char *opening = "To settle the ranking, run for";
  double amount = seconds < 120 ? seconds : seconds < 7200 ? seconds / 60 : seconds / 3600;
  const char *unit = seconds < 120 ? "s" : seconds < 7200 ? "minutes" : "hours";
  return g_strdup_printf("%s about %.0f %s more. Runs add up in a profile.", opening, amount, unit);
}

char *sentence_for_overhead(const struct overhead *overhead) {
  if (!overhead->known) return g_strdup("");
  g_autofree char *total =
      overhead->has_total
          ? g_strdup_printf("the program ran about %.0f%% slower; ", overhead->total)
          : NULL;
  g_autofree char *wrappers =
      total ? g_strdup_printf("wrappers and points %.1f%%, ", overhead->wrappers) : NULL;
  return g_strdup_printf("Overhead: %sexperiments added %.1f%% of the run. Sampling used %.1f%% of "
                         "a core, %sand the conductor %.1f%%. %" PRId64 " sample%s dropped.",
                         total ?: "", overhead->experiments, overhead->sampling, wrappers ?: "",
                         overhead->conductor, overhead->dropped_samples,
                         plural(overhead->dropped_samples));
}
