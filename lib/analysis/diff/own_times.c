#include "analysis/diff/own_times.h"

#include "analysis/statistics.h"
#include "common/numbering.h"

enum { FEWEST_SAMPLES = 8, FEWEST_FUNCTIONS = 5 };

static const struct contexts *contexts_of(const struct point_prediction *point) {
  return point->model->tests->contexts;
}

/* The context's innermost line, or else its innermost function of the user's; or NULL. */
static const struct subject *owner_of(const struct contexts *contexts,
                                      const struct context *context) {
  if (context->line != NO_INDEX) return AT(contexts->subjects, subject, context->line);
  if (context->path == NO_INDEX) return NULL;
  return AT(contexts->subjects, subject, AT(contexts->paths, call_path, context->path)->function);
}

/* Functions are paired by name, since paths and lines differ between builds. */
static void tally_functions(GArray *tallies, GHashTable *known, const struct contexts *contexts,
                            enum side side, double divisor) {
  for (guint i = 0; i < tallies->len; i++) AT(tallies, function_tally, i)->hottest_ns = 0;
  for (uint32_t i = 0; i < contexts->all->len; i++) {
    const struct context *context = AT(contexts->all, context, i);
    const struct subject *owner = owner_of(contexts, context);
    if (!owner || context->time_ns <= 0) continue;
    const char *name = context->path == NO_INDEX
                           ? owner->function
                           : AT(contexts->subjects, subject,
                                AT(contexts->paths, call_path, context->path)->function)
                                 ->function;
    if (!*name) continue;
    uint32_t index = names_number(known, name, tallies->len);
    if (index == tallies->len)
      g_array_append_vals(tallies, &(struct function_tally){name, "", .function_count = 1}, 1);
    struct function_tally *tally = AT(tallies, function_tally, index);
    tally->costs_ns[side] += context->time_ns / divisor;
    tally->samples[side] += context->samples;
    if (!tally->contexts[side]) tally->contexts[side] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(tally->contexts[side], i);
    if (owner->time_ns <= tally->hottest_ns) continue;
    tally->hottest_ns = owner->time_ns;
    tally->file = owner->file;
    tally->line = owner->line;
  }
}

static void clear_tally(void *entry) {
  struct function_tally *tally = entry;
  for (enum side side = BEFORE; side < SIDES; side++)
    g_clear_pointer(&tally->contexts[side], g_array_unref);
}

GArray *tallies_new(void) {
  GArray *tallies = g_array_new(FALSE, FALSE, sizeof(struct function_tally));
  g_array_set_clear_func(tallies, clear_tally);
  return tallies;
}

void tally_add(struct function_tally *sum, const struct function_tally *tally) {
  sum->function_count += tally->function_count;
  for (enum side side = BEFORE; side < SIDES; side++) {
    const GArray *contexts = tally->contexts[side];
    if (!contexts) continue;
    sum->costs_ns[side] += tally->costs_ns[side];
    sum->samples[side] += tally->samples[side];
    if (!sum->contexts[side]) sum->contexts[side] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(sum->contexts[side], contexts->data, contexts->len);
  }
}

GArray *own_times(const struct point_prediction *const points[SIDES],
                  const double divisors[SIDES]) {
  GArray *tallies = tallies_new();
  g_autoptr(GHashTable) known = names_new();
  for (enum side side = BEFORE; side < SIDES; side++)
    tally_functions(tallies, known, contexts_of(points[side]), side, divisors[side]);
  return tallies;
}

double usual_shift(const GArray *tallies) {
  g_autofree double *shifts = g_new(double, tallies->len + 1);
  size_t count = 0;
  for (guint i = 0; i < tallies->len; i++) {
    const struct function_tally *tally = AT(tallies, function_tally, i);
    if (MIN(tally->samples[BEFORE], tally->samples[AFTER]) >= FEWEST_SAMPLES)
      shifts[count++] = log(tally->costs_ns[AFTER] / tally->costs_ns[BEFORE]);
  }
  return count < FEWEST_FUNCTIONS ? 0 : quantile_of(shifts, count, 0.5);
}
