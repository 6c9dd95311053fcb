#include "report/reasons.h"

#include "analysis/explain/pace.h"
#include "analysis/predict/whatif.h"
#include "report/sentences.h"

/* A wait, a sleep or a hot line that takes less than this, in percent, is no reason. */
#define NOTABLE_SHARE 10.0

struct inquiry {
  const struct report *report;
  const struct point_prediction *point;
  struct pace pace;
  char *measure; /* such as "the time" */
  GPtrArray *reasons;
};

#define CREW(inquiry, index) AT((inquiry)->report->threads.crews, crew, index)

static void say(struct inquiry *inquiry, GString *text) {
  g_string_append_c(text, '.');
  text->str[0] = g_ascii_toupper(text->str[0]);
  g_ptr_array_add(inquiry->reasons, g_string_free(text, FALSE));
}

static void append_crew(GString *text, const struct crew *crew) {
  g_autofree char *name = brief_function_name(crew->name);
  if (crew->threads > 1)
    g_string_append_printf(text, "the %u threads \"%s\"", crew->threads, name);
  else
    g_string_append_printf(text, "the thread \"%s\"", name);
}

static const char *verb_ending(const struct crew *crew) { return crew->threads > 1 ? "" : "s"; }

static bool surely_matters(const struct inquiry *inquiry, uint32_t crew) {
  const GArray *wholes = inquiry->point->wholes;
  for (guint i = 0; i < wholes->len; i++) {
    const struct line_prediction *whole = AT(wholes, line_prediction, i);
    if (whole->kind == TARGET_THREAD && verdict_gains(whole->verdict) &&
        !strcmp(whole->function, CREW(inquiry, crew)->name))
      return true;
  }
  return false;
}

static void tell_pace(struct inquiry *inquiry) {
  const struct pace *pace = &inquiry->pace;
  GString *text = g_string_new(NULL);
  const struct crew *leader = CREW(inquiry, pace->leader);
  double sum = MAX(inquiry->point->explained, 100);
  append_crew(text, leader);
  g_string_append_printf(text, " set%s the pace: %s work makes up %.0f%% of %s",
                         verb_ending(leader), leader->threads > 1 ? "their" : "its",
                         MIN(100 * pace->of_crew[pace->leader] / sum, 100), inquiry->measure);
  for (guint i = 0; i < inquiry->report->threads.crews->len; i++) {
    if (i == pace->leader || pace->of_crew[i] < NOTABLE_PACE || !surely_matters(inquiry, i))
      continue;
    g_string_append(text, ", and that of ");
    append_crew(text, CREW(inquiry, i));
    g_string_append_printf(text, " another %.0f%%", 100 * pace->of_crew[i] / sum);
  }
  say(inquiry, text);
}

static void tell_sleeps(struct inquiry *inquiry) {
  if (inquiry->pace.asleep < NOTABLE_SHARE || inquiry->pace.sleeper == NO_INDEX) return;
  const struct subject *line =
      AT(inquiry->report->predictions->contexts->subjects, subject, inquiry->pace.sleeper);
  g_autofree char *label = report_label(inquiry->report, line->file, line->line);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "Waiting for a disk or a timer makes up %.0f%% of %s, mostly at %s",
                  MIN(inquiry->pace.asleep, 100), inquiry->measure, label);
  say(inquiry, text);
}

/* The crew's longest wait, or NULL if it is not notable. */
static const struct wait_site *longest_wait(const struct inquiry *inquiry, uint32_t crew) {
  const GArray *waits = inquiry->report->threads.waits;
  for (guint i = 0; i < waits->len; i++) {
    const struct wait_site *wait = AT(waits, wait_site, i);
    if (wait->crew == crew)
      return 100 * wait->time_ns >= NOTABLE_SHARE * crew_life_ns(CREW(inquiry, crew)) ? wait : NULL;
  }
  return NULL;
}

static void append_wait(GString *text, const struct inquiry *inquiry,
                        const struct wait_site *wait) {
  const struct crew *crew = CREW(inquiry, wait->crew);
  uint32_t awaited = pace_awaited(&inquiry->pace, &inquiry->report->threads, wait);
  g_string_append_printf(text, " wait%s %.0f%% of %s time", verb_ending(crew),
                         100 * wait->time_ns / crew_life_ns(crew),
                         crew->threads > 1 ? "their" : "its");
  if (wait->rival != NO_INDEX) g_string_append(text, " for a lock");
  if (*wait->file) {
    g_autofree char *label = report_label(inquiry->report, wait->file, wait->line);
    g_string_append_printf(text, " at %s", label);
  } else if (*wait->call) {
    g_string_append_printf(text, " in %s", wait->call);
  }
  if (awaited == NO_INDEX) return;
  g_string_append(text, wait->rival != NO_INDEX ? ", shared with " : ", probably for ");
  if (awaited == wait->crew)
    g_string_append(text, "each other");
  else
    append_crew(text, CREW(inquiry, awaited));
}

static void tell_wait(struct inquiry *inquiry) {
  const struct wait_site *wait = longest_wait(inquiry, inquiry->pace.leader);
  if (!wait) return;
  GString *text = g_string_new(CREW(inquiry, wait->crew)->threads > 1 ? "they" : "it");
  append_wait(text, inquiry, wait);
  say(inquiry, text);
}

/* The most of the cost, in percent, that the run's code can account for, going by its interval. */
static double most_explained(const struct model *model) {
  g_autoptr(GArray) cover = g_array_new(FALSE, FALSE, sizeof(struct covered));
  for (guint i = 0; i < model->tests->contexts->all->len; i++)
    if (AT(model->tests->contexts->all, context, i)->sample)
      g_array_append_vals(cover, &(struct covered){i, 1}, 1);
  struct calculator *calculator = calculator_new(model);
  double high = calculator_gain(calculator, cover, GENTLE_SPEEDUP / 100.0).saved.high;
  calculator_free(calculator);
  return high * 100 / GENTLE_SPEEDUP;
}

static void tell_outside(struct inquiry *inquiry) {
  double rest = 100 - MAX(inquiry->point->explained, 0);
  double least = 100 - most_explained(inquiry->point->model);
  if (MIN(rest, least) < NOTABLE_SHARE) return;
  bool is_vague = rest - least > NOTABLE_SHARE;
  GString *text = g_string_new(NULL);
  g_string_printf(text,
                  "%s %.0f%% of %s does not shrink with the profiled code: it is spent waiting "
                  "for something outside it, such as a client, a deadline or a free core",
                  is_vague ? "At least" : "About", is_vague ? least : rest, inquiry->measure);
  say(inquiry, text);
}

static const struct line_prediction *hottest_in_vain(const struct point_prediction *point) {
  const struct line_prediction *hottest = NULL;
  for (guint i = 0; i < point->lines->len; i++) {
    const struct line_prediction *line = POINT_LINE(point, i);
    if (line->verdict == VERDICT_NO_EFFECT &&
        line->share >= (hottest ? hottest->share : NOTABLE_SHARE / 2))
      hottest = line;
  }
  return hottest;
}

static void tell_hot_line(struct inquiry *inquiry) {
  const struct line_prediction *line = hottest_in_vain(inquiry->point);
  uint32_t crew =
      line ? crew_of_subject(inquiry->report->predictions->contexts, line->subject) : NO_INDEX;
  if (crew == NO_INDEX) return;
  g_autofree char *label = report_line_label(inquiry->report, line);
  const struct wait_site *wait = longest_wait(inquiry, crew);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "Though %s has %.0f%% of the sampled time, it does not matter: it runs in ",
                  label, line->share);
  append_crew(text, CREW(inquiry, crew));
  if (inquiry->pace.of_crew[crew] >= NOTABLE_PACE) {
    g_string_append(text, " at times when that holds nothing up");
  } else if (wait) {
    g_string_append(text, ", which already");
    append_wait(text, inquiry, wait);
  } else {
    g_string_append_printf(text, ", and \"%s\" does not wait for that", inquiry->point->name);
  }
  say(inquiry, text);
}

static void append_successor(GString *text, const struct whatif *whatif, const char *verb) {
  if (!*whatif->next_thread) return;
  g_autofree char *thread = brief_function_name(whatif->next_thread),
                  *function = brief_function_name(whatif->next_function);
  g_string_append_printf(text, "; then %s%s\"%s\" %s", function, *function ? " in " : "", thread,
                         verb);
}

/* Returns whether a limit holds the gain back. Otherwise it speaks only if `always`. */
static bool tell_reach(struct inquiry *inquiry, const struct line_prediction *code, bool always) {
  const struct model *model = inquiry->point->model;
  g_autoptr(GArray) cover = cover_subject(model->tests->contexts, code->subject);
  struct whatif whatif = whatif_predict(model, cover);
  bool limited = whatif.gain.limit != NO_INDEX && whatif.gain.saved.high < whatif.gain.straight;
  if (!(limited && *whatif.next_thread) && !always) return false;
  g_autofree char *label = report_line_label(inquiry->report, code);
  GString *text = g_string_new(NULL);
  if (limited)
    g_string_printf(text, "Gains from %s%s stop near %.0f%%, once about %.0f%% of its time is gone",
                    code->kind == TARGET_THREAD ? "all of " : "", label, whatif.gain.saved.value,
                    100 * whatif.gain.saved.value / whatif.gain.straight);
  else
    g_string_printf(text, "Removing %s altogether would save %s%.1f%%", label,
                    whatif.gain.at_most ? "at most " : "", whatif.gain.saved.value);
  append_successor(text, &whatif, limited ? "takes over" : "would cost the most");
  say(inquiry, text);
  return limited;
}

static void tell_limits(struct inquiry *inquiry) {
  const struct point_prediction *point = inquiry->point;
  const struct line_prediction *best = report_best(
      inquiry->report, point->lines, point->lines->len ? POINT_LINE(point, 0)->kind : TARGET_LINE);
  const struct line_prediction *thread = report_best(inquiry->report, point->wholes, TARGET_THREAD);
  if (!(best && tell_reach(inquiry, best, true)) && thread) tell_reach(inquiry, thread, false);
}

GPtrArray *report_reasons(const struct report *report, const struct point_prediction *point) {
  GPtrArray *reasons = g_ptr_array_new_with_free_func(g_free);
  if (!point->lines->len || !point->model->windows.grouped) return reasons;
  struct inquiry inquiry = {report, point, pace_of_point(point->model, &report->threads),
                            measure_text(report, point), reasons};
  if (inquiry.pace.leader != NO_INDEX && surely_matters(&inquiry, inquiry.pace.leader)) {
    tell_pace(&inquiry);
    tell_wait(&inquiry);
    tell_sleeps(&inquiry);
  }
  tell_outside(&inquiry);
  tell_hot_line(&inquiry);
  tell_limits(&inquiry);
  g_free(inquiry.measure);
  pace_finish(&inquiry.pace);
  return reasons;
}
