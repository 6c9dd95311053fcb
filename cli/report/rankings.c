#include "report/rankings.h"

#include "output/figures.h"

enum { HOT_LINES_BESIDE = 3, TOP_FUNCTIONS = 5, TOP_RANGES = 3, TOP_THREADS = 5 };

struct rankings {
  const struct report *report;
  const struct point_prediction *point;
  uint32_t doubts;        /* of any figure that is shown */
  uint32_t common_doubts; /* of every one, which need no letter */
};

/* Each doubt that is shown has a letter, which stands beside the figure and again before its
 * explanation. */
static char doubt_letter(int bit, uint32_t shown) {
  return (char)('a' + __builtin_popcount(shown & ((1U << bit) - 1)));
}

static char *doubt_letters(uint32_t doubts, uint32_t shown) {
  if (!doubts) return NULL;
  GString *letters = g_string_new("[");
  for (int bit = 0; bit < DOUBT_COUNT; bit++)
    if (doubts >> bit & 1) g_string_append_c(letters, doubt_letter(bit, shown));
  return g_string_free(g_string_append_c(letters, ']'), FALSE);
}

static void print_doubts(const struct rankings *rankings) {
  uint32_t doubts = rankings->doubts & ~rankings->common_doubts;
  if (rankings->doubts) putchar('\n');
  for (int bit = 0; bit < DOUBT_COUNT; bit++) {
    g_autofree char *mark = g_strdup_printf("[%c] ", doubt_letter(bit, doubts));
    if (rankings->doubts >> bit & 1)
      terminal_print_wrapped(doubts >> bit & 1 ? mark : "In doubt: ", STYLE_WARNING,
                             doubt_in_full(rankings->report->predictions, 1 << bit));
  }
}

static struct table *ranking_table(const struct report *report, const char *heading, enum fit fit) {
  struct table *table = table_new();
  table_column(table, heading, fit);
  table_column(table, "Saves", FIT_RIGHT);
  table_column(table, "", FIT_RIGHT);
  table_optional_column(table, "95% interval", FIT_RIGHT);
  for (guint i = 0; i < report->speedups->len; i++) {
    g_autofree char *title = g_strdup_printf("At %u%%", INDEX_AT(report->speedups, i));
    table_minor_column(table, title, FIT_RIGHT);
  }
  table_minor_column(table, "Share", FIT_RIGHT);
  table_optional_column(table, "Verdict", FIT_WORDS);
  table_optional_column(table, "Function", FIT_NAME);
  table_minor_column(table, "Source", FIT_CODE);
  return table;
}

/* Takes `label`. A range has no curve, and so only the figure for halving. */
static void add_row(struct table *table, const struct rankings *rankings, char *label,
                    const struct line_prediction *figure) {
  const struct report *report = rankings->report;
  enum style style = verdict_style(figure->verdict);
  struct estimate saved = report_saving(rankings->point, figure, report_speedup(report));
  g_autofree char *amount = saving_text(saved);
  bool is_singled_out = figure->basis == BASIS_OWN && rankings->point->model->windows.grouped;
  table_take_cell(table, STYLE_PLAIN, label);
  table_cell(table, style, "%s%s", figure->at_most ? "<" : "", amount);
  table_take_cell(table, STYLE_WARNING,
                  doubt_letters(figure->doubts & ~rankings->common_doubts,
                                rankings->doubts & ~rankings->common_doubts));
  table_take_cell(table, STYLE_DIM, interval_text(saved));
  for (guint i = 0; i < report->speedups->len; i++) {
    uint32_t speedup = INDEX_AT(report->speedups, i);
    bool shown = speedup != report_speedup(report) && figure->curve;
    table_take_cell(table, style,
                    shown ? saving_text(report_saving(rankings->point, figure, speedup)) : NULL);
  }
  table_cell(table, STYLE_PLAIN, "%.1f%%", figure->share);
  table_cell(table, style, "%s%s", verdict_text(figure->verdict), is_singled_out ? "*" : "");
  table_cell(table, STYLE_PLAIN, "%s", figure->kind == TARGET_LINE ? figure->function : "");
  table_take_cell(table, STYLE_DIM,
                  figure->kind == TARGET_LINE ? g_strdelimit(g_strdup(figure->source), "\t", ' ')
                                              : NULL);
}

static bool is_among_hottest(const struct report *report, const struct line_prediction *line) {
  for (guint i = 0; i < MIN(HOT_LINES_BESIDE, report->overview->hot_lines->len); i++)
    if (line->kind == TARGET_LINE && line->line == REPORT_HOT_LINE(report, i)->line &&
        !strcmp(line->file, REPORT_HOT_LINE(report, i)->file))
      return true;
  return false;
}

/* The best of one kind. Users will look for the hottest lines too. */
static GPtrArray *choose(struct rankings *rankings, const GArray *figures, enum target_kind kind,
                         guint top, guint usual) {
  GPtrArray *shown = g_ptr_array_new();
  for (guint i = 0; i < figures->len; i++) {
    struct line_prediction *figure = AT(figures, line_prediction, i);
    bool is_best = shown->len < (top ?: usual) &&
                   (top == G_MAXUINT || !report_folds(rankings->report, figure));
    if (figure->kind != kind || !(is_best || (!top && is_among_hottest(rankings->report, figure))))
      continue;
    g_ptr_array_add(shown, figure);
    rankings->doubts |= figure->doubts;
    rankings->common_doubts &= figure->doubts;
  }
  return shown;
}

static void print_figures(const struct rankings *rankings, const GPtrArray *shown) {
  static const char *const headings[] = {[TARGET_LINE] = "Line",
                                         [TARGET_FUNCTION] = "Function, with callees",
                                         [TARGET_THREAD] = "Kind of thread"};
  if (!shown->len) return;
  enum target_kind kind = ((const struct line_prediction *)shown->pdata[0])->kind;
  struct table *table =
      ranking_table(rankings->report, headings[kind], kind == TARGET_LINE ? FIT_TAIL : FIT_NAME);
  for (guint i = 0; i < shown->len; i++) {
    const struct line_prediction *figure = shown->pdata[i];
    add_row(table, rankings,
            kind == TARGET_THREAD ? brief_function_name(figure->function)
                                  : report_line_label(rankings->report, figure),
            figure);
  }
  putchar('\n');
  table_print(table);
}

static void print_ranges(const struct rankings *rankings, const GArray *ranges) {
  if (!ranges->len) return;
  struct table *table = ranking_table(rankings->report, "Lines together", FIT_TAIL);
  for (guint i = 0; i < ranges->len; i++) {
    const struct range_figure *range = AT(ranges, range_figure, i);
    g_autofree char *first = report_line_label(rankings->report, &range->figure);
    add_row(table, rankings, g_strdup_printf("%s-%u", first, range->last_line), &range->figure);
  }
  putchar('\n');
  table_print(table);
}

uint32_t print_rankings(const struct report *report, const struct point_prediction *point,
                        guint top) {
  struct rankings rankings = {report, point, 0, UINT32_MAX};
  g_autoptr(GPtrArray) lines =
      choose(&rankings, point->lines, POINT_LINE(point, 0)->kind, top, DEFAULT_TOP_LINES);
  g_autoptr(GPtrArray) functions =
      choose(&rankings, point->wholes, TARGET_FUNCTION, top, TOP_FUNCTIONS);
  g_autoptr(GPtrArray) threads = choose(&rankings, point->wholes, TARGET_THREAD, top, TOP_THREADS);
  g_autoptr(GArray) ranges = ranges_predict(report->ranges, point);
  g_array_set_size(
      ranges, report_speedup(report) == IMPACT_SPEEDUP ? MIN(ranges->len, top ?: TOP_RANGES) : 0);
  for (guint i = 0; i < ranges->len; i++)
    rankings.doubts |= AT(ranges, range_figure, i)->figure.doubts;
  print_figures(&rankings, lines);
  guint hidden = point->lines->len - lines->len;
  if (hidden) printf("%u more: --all\n", hidden);
  print_ranges(&rankings, ranges);
  print_figures(&rankings, functions);
  if (threads->len > 1) print_figures(&rankings, threads);
  print_doubts(&rankings);
  return rankings.doubts;
}
