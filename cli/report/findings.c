#include "report/findings.h"

#include "common/text.h"
#include "report/sentences.h"

enum { FINDINGS = 3 };

/* Prints and frees `text`, indented to follow "causal: ". */
static void print_indented(FILE *stream, char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_autofree char *safe = text_printable(*line);
    fprintf(stream, "        %s\n", safe);
  }
  g_free(text);
}

/* Returns how many warnings it left out. */
static guint print_best(FILE *stream, const struct report *report,
                        const struct point_prediction *point) {
  uint32_t doubts = 0;
  for (guint i = 0, shown = 0; i < point->lines->len && shown < FINDINGS; i++) {
    const struct line_prediction *line = POINT_LINE(point, i);
    if (report_folds(report, line)) continue;
    struct estimate saved = report_saving(point, line, report_speedup(report));
    g_autofree char *label = report_line_label(report, line);
    g_autofree char *amount = saving_text(saved), *interval = interval_text(saved);
    print_indented(stream,
                   g_strdup_printf("%-20s saves %5s (%s)  %s%s", label, amount, interval,
                                   verdict_text(line->verdict), line->doubts ? ", in doubt" : ""));
    shown++;
    doubts |= line->doubts;
  }
  for (int bit = 0; bit < DOUBT_COUNT; bit++)
    if (doubts >> bit & 1)
      print_indented(stream, g_strdup(doubt_in_full(report->predictions, 1 << bit)));
  if (!point->settled) print_indented(stream, sentence_for_settling(point));
  g_autoptr(GPtrArray) warnings = report_warnings_beyond(report, doubts);
  return warnings->len;
}

static void print_reasons(FILE *stream, const struct report *report) {
  for (guint i = 0; i < report->warnings->len; i++)
    print_indented(stream, g_strdup(report->warnings->pdata[i]));
  for (guint i = 0; i < MIN(FINDINGS, report->overview->hot_lines->len); i++) {
    const struct hot_line *line = REPORT_HOT_LINE(report, i);
    g_autofree char *label = report_hot_label(report, line);
    print_indented(stream, g_strdup_printf("%4.1f%% of the time is in %s", line->share, label));
  }
}

static char *pointer_to_report(const char *profile_path, guint unshown_warnings) {
  bool usual = !strcmp(profile_path, DEFAULT_PROFILE);
  g_autofree char *quoted = g_shell_quote(profile_path);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "`causal report%s%s` has the rest", usual ? "" : " ", usual ? "" : quoted);
  if (unshown_warnings)
    g_string_append_printf(text, ", and %u warning%s", unshown_warnings, plural(unshown_warnings));
  return g_string_free(g_string_append_c(text, '.'), FALSE);
}

void report_print_findings(FILE *stream, const char *profile_path, GPtrArray *said) {
  struct input input = {0};
  if (!g_file_test(profile_path, G_FILE_TEST_IS_REGULAR) ||
      !input_load(&input, (char *[]){(char *)profile_path}, 1, &(struct input_options){0}))
    return;
  struct report report;
  report_init(&report, &input, (struct report_options){METRIC_MEAN});
  const struct point_prediction *point = report_leading_point(&report);
  g_autofree char *answer = sentence_for_report(&report);
  fprintf(stream, "causal: %s\n", answer);
  for (guint i = report.warnings->len; i--;)
    if (g_ptr_array_find_with_equal_func(said, report.warnings->pdata[i], g_str_equal, NULL))
      g_ptr_array_remove_index(report.warnings, i);
  guint unshown_warnings = 0;
  if (point)
    unshown_warnings = print_best(stream, &report, point);
  else
    print_reasons(stream, &report);
  print_indented(stream, pointer_to_report(profile_path, unshown_warnings));
  report_finish(&report);
  input_finish(&input);
}
