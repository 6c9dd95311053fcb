#include "output/figures.h"
#include "whatif/view.h"

static char *describe_cost(const struct whatif_answer *answer) {
  const struct point_prediction *point = answer->point;
  if (point->is_work) return g_strdup("the program's time");
  if (point->kind == POINT_THROUGHPUT)
    return g_strdup_printf("the time for each \"%s\"", point->name);
  return g_strdup_printf("the %s latency of \"%s\"", answer->metric, point->name);
}

static void print_next(const struct whatif *whatif) {
  const struct gain *gain = &whatif->gain;
  g_autoptr(GString) text = g_string_new(NULL);
  if (gain->limit != NO_INDEX && gain->straight - gain->saved.value >= 0.5)
    g_string_append_printf(text,
                           "The gains would add up to %.1f%%, but another bottleneck takes over. ",
                           gain->straight);
  else if (gain->at_most)
    g_string_append(text, "Another bottleneck may take over sooner: no experiment went so far. ");
  g_autofree char *thread = brief_function_name(whatif->next_thread),
                  *function = brief_function_name(whatif->next_function);
  if (*thread)
    g_string_append_printf(text, "The pace is then set by the thread \"%s\"%s%s.", thread,
                           *function ? ", most of all in " : "", function);
  if (text->len) terminal_print_wrapped("", STYLE_PLAIN, g_strchomp(text->str));
}

static void print_answer(const struct whatif_answer *answer) {
  const struct gain *gain = &answer->whatif.gain;
  bool loses = gain->saved.high < 0;
  g_autofree char *cost = describe_cost(answer),
                  *amount = saving_with_interval(loses ? negated(gain->saved) : gain->saved);
  g_autofree char *text = g_strdup_printf(
      "%s %s%s of %s, by experiments with %s on %s.%s", loses ? "Loses" : "Saves",
      gain->at_most ? "at most " : "", amount, cost, method_text(answer->point->method),
      gain->tested == NO_INDEX ? "groups of code" : "this very code",
      !loses && gain->saved.low < 0 ? " That may be no gain at all." : "");
  terminal_print_wrapped("", STYLE_PLAIN, text);
  print_next(&answer->whatif);
}

static void print_changes(const GArray *changes) {
  g_autoptr(GString) text = g_string_new("The change that the run tested:");
  for (guint i = 0; i < changes->len; i++)
    g_string_append_printf(text, " --faster %s=%u", AT(changes, change, i)->target,
                           AT(changes, change, i)->percent);
  terminal_print_wrapped("", STYLE_PLAIN, text->str);
}

void whatif_print_text(const struct whatif_view *view) {
  if (view->changes_are_the_runs) print_changes(view->changes);
  for (guint i = 0; i < view->answers->len; i++) {
    if (i) putchar('\n');
    print_answer(AT(view->answers, whatif_answer, i));
  }
  terminal_print_warnings(view->warnings);
}
