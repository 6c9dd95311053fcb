/* A comparison in sentences, and as a compiler's messages. */
#include "diff/view.h"
#include "output/form.h"

char *diff_measure_text(const struct point_change *change) {
  const struct point_prediction *point = changed_point(change);
  if (point->is_work) return g_strdup("the time of a launch");
  if (point->kind == POINT_THROUGHPUT)
    return g_strdup_printf("the time for each \"%s\"", point->name);
  return g_strdup_printf("the %s latency of \"%s\"", metric_label(change->metric), point->name);
}

char *diff_sentence(const struct point_change *change) {
  bool adds = change->speedup.value < 0;
  struct estimate size = adds ? negated(change->speedup) : change->speedup;
  g_autofree char *measure = diff_measure_text(change), *amount = saving_text(size),
                  *interval = interval_text(size);
  if (change->change == CHANGE_UNCLEAR)
    return g_strdup_printf("No clear change in %s: %s %s (%s).", measure, amount,
                           adds ? "added" : "saved", interval);
  return g_strdup_printf("The change %s %s (%s) %s %s.", adds ? "adds" : "saves", amount, interval,
                         adds ? "to" : "of", measure);
}

char *diff_cause_name(const struct cause *cause) {
  if (*cause->function) return brief_function_name(cause->function);
  return g_strdup_printf("%u %s functions", cause->function_count,
                         *cause->file ? "small" : "scattered");
}

char *diff_basis_text(const struct diff_view *view) {
  if (view->scale.basis == BASIS_LAUNCH) return g_strdup("per launch");
  return g_strdup_printf("per visit to \"%s\"", changed_point(view->point)->name);
}

static void print_cause(const struct diff_view *view, const struct cause *cause,
                        bool point_is_worse) {
  g_autofree char *name = diff_cause_name(cause), *basis = diff_basis_text(view);
  g_autofree char *before = terminal_duration(cause->costs_ns[BEFORE]),
                  *after = terminal_duration(cause->costs_ns[AFTER]);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s went from %s to %s %s", name, before, after, basis);
  if (cause->is_predicted)
    g_string_append_printf(text, ", which should %s %.1f%%",
                           cause->predicted.value < 0 ? "cost" : "save",
                           fabs(cause->predicted.value));
  bool harms = cause->is_predicted ? cause->predicted.high < 0
                                   : cause->costs_ns[AFTER] > cause->costs_ns[BEFORE];
  form_print_message(cause->file, cause->line, harms && point_is_worse ? "warning" : "note",
                     g_string_append_c(text, '.')->str);
}

void diff_print_messages(const struct diff_view *view) {
  bool is_worse = false;
  for (guint i = 0; i < view->points->len; i++) {
    const struct point_change *change = AT(view->points, point_change, i);
    g_autofree char *sentence = is_on_both_sides(change) ? diff_sentence(change) : NULL;
    if (sentence)
      form_print_message("", 0, change->change == CHANGE_WORSE ? "warning" : "note", sentence);
    is_worse |= change->change == CHANGE_WORSE;
  }
  for (guint i = 0; view->causes.all && i < MIN(view->causes.all->len, view->limit); i++)
    print_cause(view, AT(view->causes.all, cause, i), is_worse);
  for (guint i = 0; i < view->warnings->len; i++)
    form_print_message("", 0, "warning", view->warnings->pdata[i]);
}
