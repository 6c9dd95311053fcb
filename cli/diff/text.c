/* A comparison as tables. */
#include "diff/view.h"
#include "profile/histogram.h"

#include <math.h>
#include <stdio.h>

static enum style style_of(enum direction change) {
  if (change == CHANGE_UNCLEAR) return STYLE_PLAIN;
  return change == CHANGE_BETTER ? STYLE_GOOD : STYLE_BAD;
}

static void print_paragraph(const char *heading, char *text) {
  putchar('\n');
  terminal_print_wrapped(heading, STYLE_BOLD, text);
  g_free(text);
}

static void print_sides(const struct diff_view *view) {
  for (enum side side = BEFORE; side < SIDES; side++) {
    const struct build *build = view->builds[side];
    int64_t launches = 0;
    for (guint i = 0; i < build->runs->len; i++)
      launches = sum_capped(launches, ((const struct run *)build->runs->pdata[i])->totals.launches);
    g_autofree char *runs = runs_text(build->runs->len, launches);
    g_autofree char *text =
        has_recorded_run(build->runs)
            ? g_strdup_printf("%s, build %s, %s", view->paths[side], build->id, runs)
            : g_strdup(view->paths[side]);
    terminal_print_wrapped(side == BEFORE ? "Before: " : "After:  ", STYLE_BOLD, text);
  }
}

static char *baseline_text(const struct point_change *change, enum side side) {
  const struct point_prediction *point = change->sides[side];
  double cost_ns = change->measured.costs_ns[side];
  if (cost_ns <= 0) return g_strdup("-");
  if (point->kind != POINT_THROUGHPUT || point->is_work) return terminal_duration(cost_ns);
  double rate = (double)SECOND / cost_ns;
  return g_strdup_printf(rate < 1000 ? "%.4g/s" : "%.0f/s", rate);
}

static void add_point(struct table *table, const struct point_change *change) {
  const struct point_prediction *point = changed_point(change);
  bool both = is_on_both_sides(change), rate = point->kind == POINT_THROUGHPUT;
  enum style style = style_of(change->change);
  table_cell(table, STYLE_PLAIN, "%s", point->name);
  table_cell(table, STYLE_PLAIN, "%s%s",
             point->is_work ? "a launch"
             : rate         ? "throughput"
                            : metric_label(change->metric),
             rate ? "" : " latency");
  for (enum side side = BEFORE; side < SIDES; side++)
    table_take_cell(table, STYLE_PLAIN, baseline_text(change, side));
  table_take_cell(table, style, both ? estimate_text(change->speedup, NARROW_TERMINAL) : NULL);
  table_cell(table, style, "%s",
             both             ? change_text(change->change)
             : point->is_work ? "cannot be compared"
                              : "on one side only");
  table_take_cell(table, style,
                  both && rate && !point->is_work ? estimate_text(change->throughput, WIDE_TERMINAL)
                                                  : NULL);
}

static void print_points(const struct diff_view *view) {
  struct table *table = table_new();
  table_column(table, "Point", FIT_TAIL);
  table_column(table, "Measure", FIT_LEFT);
  table_column(table, "Before", FIT_RIGHT);
  table_column(table, "After", FIT_RIGHT);
  table_column(table, "Time saved", FIT_RIGHT);
  table_optional_column(table, "Verdict", FIT_WORDS);
  table_optional_column(table, "Throughput", FIT_RIGHT);
  for (guint i = 0; i < view->points->len; i++)
    add_point(table, &g_array_index(view->points, struct point_change, i));
  putchar('\n');
  table_print(table);
}

static char *amount_text(const struct diff_view *view, double amount) {
  return view->scale.basis == BASIS_SHARE ? g_strdup_printf("%.1f%%", amount)
                                          : terminal_duration(amount);
}

static void add_function(struct table *table, const struct diff_view *view,
                         const struct function_change *change) {
  g_autofree char *difference = amount_text(view, fabs(change->difference));
  struct place function = *change->function;
  function.line = 0;
  table_take_cell(table, STYLE_PLAIN, amount_text(view, change->costs[BEFORE]));
  table_take_cell(table, STYLE_PLAIN, amount_text(view, change->costs[AFTER]));
  table_cell(table, style_of(change->change), "%c%s", change->difference < 0 ? '-' : '+',
             difference);
  table_take_cell(table, STYLE_DIM, change->error > 0 ? amount_text(view, change->error) : NULL);
  table_take_cell(table, STYLE_PLAIN, place_label(&function));
  table_take_cell(table, STYLE_DIM, place_location(&function));
}

static char *basis_text(const struct diff_view *view, const char *time) {
  if (view->scale.basis == BASIS_SHARE) return g_strdup_printf("share of %s", time);
  g_autofree char *basis = diff_basis_text(view);
  return g_strdup_printf("%s, %s", time, basis);
}

static void print_functions(const struct diff_view *view) {
  struct table *table = table_new();
  table_column(table, "Before", FIT_RIGHT);
  table_column(table, "After", FIT_RIGHT);
  table_column(table, "Change", FIT_RIGHT);
  table_optional_column(table, "+/-", FIT_RIGHT);
  table_column(table, "Function", FIT_NAME);
  table_optional_column(table, "Where", FIT_TAIL);
  guint changed = 0;
  for (guint i = 0; i < view->functions->len; i++) {
    const struct function_change *change =
        &g_array_index(view->functions, struct function_change, i);
    if (change->change != CHANGE_UNCLEAR && changed++ < view->limit)
      add_function(table, view, change);
  }
  print_paragraph("Functions that changed: ",
                  basis_text(view, view->off_cpu ? "time off the CPU" : "self time on the CPU"));
  table_print(table);
  if (!changed) puts("None, beyond sampling error.");
  if (changed > view->limit) printf("%u more; --top 0 shows all.\n", changed - view->limit);
}

static void print_prediction(const struct diff_view *view) {
  const struct causes *causes = &view->causes;
  if (!causes->is_predicted[BEFORE] && !causes->is_predicted[AFTER]) return;
  GString *text = g_string_new(NULL);
  struct estimate real = view->point->speedup;
  g_autofree char *faster = saving_with_interval(causes->predicted[BEFORE]),
                  *slower = saving_with_interval(negated(causes->predicted[AFTER])),
                  *measured = saving_with_interval(real.value < 0 ? negated(real) : real);
  if (causes->is_predicted[BEFORE])
    g_string_append_printf(text, "by the first profile, the faster code saves %s. ", faster);
  if (causes->is_predicted[AFTER])
    g_string_append_printf(text, "%s the second profile, the slower code costs %s. ",
                           text->len ? "By" : "by", slower);
  g_string_append_printf(text, "Really %s: %s.", real.value < 0 ? "lost" : "saved", measured);
  print_paragraph("Predicted: ", g_string_free(text, FALSE));
}

static void print_causes(const struct diff_view *view) {
  struct table *table = table_new();
  table_column(table, "Function", FIT_NAME);
  table_optional_column(table, "Where", FIT_TAIL);
  table_optional_column(table, "Before", FIT_RIGHT);
  table_optional_column(table, "After", FIT_RIGHT);
  table_minor_column(table, "Change", FIT_RIGHT);
  table_column(table, "Predicted to save", FIT_RIGHT);
  guint count = view->causes.all->len;
  for (guint i = 0; i < MIN(count, view->limit); i++) {
    const struct cause *cause = AT(view->causes.all, cause, i);
    double added_ns = cause->costs_ns[AFTER] - cause->costs_ns[BEFORE];
    g_autofree char *difference = terminal_duration(fabs(added_ns));
    table_take_cell(table, STYLE_PLAIN, diff_cause_name(cause));
    table_take_cell(table, STYLE_DIM, terminal_location(cause->file, cause->line));
    for (enum side side = BEFORE; side < SIDES; side++)
      table_take_cell(table, STYLE_PLAIN, terminal_duration(cause->costs_ns[side]));
    table_cell(table, added_ns < 0 ? STYLE_GOOD : STYLE_BAD, "%c%s", added_ns < 0 ? '-' : '+',
               difference);
    table_take_cell(table, STYLE_PLAIN,
                    cause->is_predicted ? estimate_text(cause->predicted, NARROW_TERMINAL) : NULL);
  }
  print_paragraph("Code that changed: ",
                  basis_text(view, "each function's own time, with its library calls and sleeps"));
  table_print(table);
  if (count > view->limit) printf("%u more; --top 0 shows all.\n", count - view->limit);
  print_prediction(view);
}

static void add_line(struct table *table, const char *role, const struct line_prediction *line) {
  table_cell(table, STYLE_PLAIN, "%s", role);
  table_gain_cell(table, line, NARROW_TERMINAL);
  table_take_cell(table, STYLE_PLAIN,
                  line ? terminal_location(line->file, line->line) : g_strdup("none found"));
  table_cell(table, STYLE_PLAIN, "%s", line ? line->function : "");
  table_take_cell(table, STYLE_DIM,
                  line ? g_strstrip(g_strdelimit(g_strdup(line->source), "\t", ' ')) : NULL);
}

static const char *bottleneck_text(const struct bottleneck_change *change) {
  if (!change->best[BEFORE] && !change->best[AFTER])
    return "no line was found to be worth speeding up, before or after.";
  if (!change->best[AFTER]) return "no line is now found to be worth speeding up.";
  if (!change->best[BEFORE]) return "a line is now worth speeding up.";
  return change->moved ? "another line is now the best to speed up."
                       : "the same line is still the best to speed up.";
}

static void print_bottleneck(const struct diff_view *view) {
  const struct bottleneck_change *change = &view->bottleneck;
  print_paragraph("Bottleneck: ", g_strdup(bottleneck_text(change)));
  if (!change->best[BEFORE] && !change->best[AFTER]) return;
  struct table *table = table_new();
  table_column(table, "", FIT_LEFT);
  table_column(table, "Gain", FIT_RIGHT);
  table_column(table, "Line", FIT_TAIL);
  table_optional_column(table, "Function", FIT_NAME);
  table_minor_column(table, "Source", FIT_CODE);
  add_line(table, "Best before", change->best[BEFORE]);
  if (change->former && change->former != change->best[AFTER])
    add_line(table, "That line now", change->former);
  add_line(table, "Best now", change->best[AFTER]);
  table_print(table);
  print_gain_legend(changed_point(view->point), "");
}

void diff_print_text(const struct diff_view *view) {
  g_autofree char *answer = view->point ? diff_sentence(view->point) : NULL;
  if (answer) terminal_print_wrapped("", STYLE_PLAIN, answer);
  if (answer) putchar('\n');
  print_sides(view);
  if (view->points->len) print_points(view);
  if (view->point && view->causes.all && view->causes.all->len)
    print_causes(view);
  else if (view->functions->len)
    print_functions(view);
  if (view->point) print_bottleneck(view);
  terminal_print_warnings(view->warnings);
}
