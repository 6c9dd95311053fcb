#include "analysis/explain/pace.h"

/* The index of the largest value above `least`, leaving out `but`; or NO_INDEX. */
static uint32_t largest_of(const double *values, uint32_t count, double least, uint32_t but) {
  uint32_t best = NO_INDEX;
  for (uint32_t i = 0; i < count; i++)
    if (i != but && values[i] > (best == NO_INDEX ? least : values[best])) best = i;
  return best;
}

struct pace pace_of_point(const struct model *model, const struct thread_summary *threads) {
  struct pace pace = {g_new0(double, threads->crews->len + 1), NO_INDEX, 0, NO_INDEX};
  if (!model || !model->windows.grouped || model->baseline.cost_ns <= 0) return pace;
  const struct contexts *contexts = model->tests->contexts;
  g_autofree double *sleeps = g_new0(double, contexts->subjects->len + 1);
  for (guint i = 0; i < contexts->all->len; i++) {
    const struct context *context = AT(contexts->all, context, i);
    if (context->kind == NO_INDEX) continue;
    double part = 100 * model_weight(model, i) * model->cells[model->tests->cell_of[i]].value;
    pace.of_crew[AT(contexts->kinds, pooled_kind, context->kind)->crew] += part;
    pace.asleep += context->asleep * part;
    if (context->asleep && context->line != NO_INDEX) sleeps[context->line] += part;
  }
  pace.leader = largest_of(pace.of_crew, threads->crews->len, NOTABLE_PACE, NO_INDEX);
  pace.sleeper = largest_of(sleeps, contexts->subjects->len, 0, NO_INDEX);
  return pace;
}

void pace_finish(struct pace *pace) { g_free(pace->of_crew); }

/* Whether any other crew runs enough to be handing this one its work. */
static bool may_be_fed(const struct thread_summary *threads, uint32_t crew) {
  const double least_share = 0.01;
  for (guint i = 0; i < threads->crews->len; i++)
    if (i != crew && AT(threads->crews, crew, i)->running_ns >
                         least_share * AT(threads->crews, crew, crew)->running_ns)
      return true;
  return false;
}

uint32_t pace_awaited(const struct pace *pace, const struct thread_summary *threads,
                      const struct wait_site *wait) {
  if (wait->rival != NO_INDEX) return wait->rival;
  uint32_t other = largest_of(pace->of_crew, threads->crews->len, NOTABLE_PACE, wait->crew);
  bool among_themselves = wait->is_for_thread && wait->crew == pace->leader &&
                          AT(threads->crews, crew, wait->crew)->threads > 1 &&
                          (strstr(wait->call, "barrier") || !may_be_fed(threads, wait->crew));
  return other == NO_INDEX && among_themselves ? wait->crew : other;
}

uint32_t crew_of_subject(const struct contexts *contexts, uint32_t subject) {
  const GArray *list = AT(contexts->subjects, subject, subject)->contexts;
  g_autofree double *times_ns = g_new0(double, contexts->crew_count + 1);
  for (guint i = 0; i < list->len; i++) {
    const struct context *context = AT(contexts->all, context, INDEX_AT(list, i));
    if (context->kind != NO_INDEX)
      times_ns[AT(contexts->kinds, pooled_kind, context->kind)->crew] += context->time_ns;
  }
  return largest_of(times_ns, contexts->crew_count, 0, NO_INDEX);
}
