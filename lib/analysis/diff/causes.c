#include "analysis/diff/causes.h"

#include "analysis/predict/gain.h"
#include "analysis/statistics.h"
#include "common/numbering.h"

/* Samples are a Poisson count. Among hundreds of functions, two deviations come by chance. */
static bool changed_clearly(const struct function_tally *tally) {
  const double *costs_ns = tally->costs_ns;
  double samples = MAX(tally->samples[BEFORE] + tally->samples[AFTER], 1);
  return fabs(costs_ns[AFTER] - costs_ns[BEFORE]) >
         SURE_DEVIATIONS * (costs_ns[BEFORE] + costs_ns[AFTER]) / sqrt(samples);
}

/* Taking the added time off again would save `saved` of the second side's cost. */
static struct estimate as_loss(struct estimate saved, const struct point_change *point) {
  double scale = -point->measured.costs_ns[AFTER] / point->measured.costs_ns[BEFORE];
  return (struct estimate){scale * saved.value, scale * saved.high, scale * saved.low};
}

static bool predict_cover(const struct point_change *point, enum side side, const GArray *cover,
                          struct estimate *saved) {
  struct calculator *calculator = calculator_new(point->sides[side]->model);
  struct gain gain = calculator_gain(calculator, cover, 1);
  calculator_free(calculator);
  *saved = side == BEFORE ? gain.saved : as_loss(gain.saved, point);
  return cover->len && gain.unknown < 0.5;
}

static int by_context(const void *left, const void *right) {
  const struct covered *a = left, *b = right;
  return (a->context > b->context) - (a->context < b->context);
}

static double size_of(const struct cause *cause) {
  return fabs(cause->costs_ns[AFTER] - cause->costs_ns[BEFORE]);
}

static int by_effect(const void *left, const void *right) {
  const struct cause *a = left, *b = right;
  double first = a->is_predicted * fabs(a->predicted.value),
         second = b->is_predicted * fabs(b->predicted.value);
  return ((first < second) - (first > second))
             ?: (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

/* Adds its contexts to the cover of the side on which it took longer. */
static struct cause predict_cause(const struct point_change *point,
                                  const struct function_tally *tally, GArray *const covers[SIDES]) {
  struct cause cause = {tally->function,
                        tally->file,
                        tally->line,
                        tally->function_count,
                        {tally->costs_ns[BEFORE], tally->costs_ns[AFTER]}};
  enum side slower = cause.costs_ns[BEFORE] > cause.costs_ns[AFTER] ? BEFORE : AFTER;
  float speedup = (float)(size_of(&cause) / cause.costs_ns[slower]);
  g_autoptr(GArray) cover = g_array_new(FALSE, FALSE, sizeof(struct covered));
  for (guint i = 0; i < tally->contexts[slower]->len; i++)
    g_array_append_vals(cover, &(struct covered){INDEX_AT(tally->contexts[slower], i), speedup}, 1);
  g_array_sort(cover, by_context);
  cause.is_predicted = predict_cover(point, slower, cover, &cause.predicted);
  g_array_append_vals(covers[slower], cover->data, cover->len);
  return cause;
}

enum pooling { POOL_BY_FILE, POOL_ALL };

/* Sums the tallies that did not change clearly. It takes them whichever way they went, so that
 * their noise cancels. Files go by their names alone, since builds may be in different folders. */
static GArray *pool_unclear(const GArray *tallies, enum pooling pooling) {
  GArray *pools = tallies_new();
  g_autoptr(GHashTable) known = names_new();
  for (guint i = 0; i < tallies->len; i++) {
    const struct function_tally *tally = AT(tallies, function_tally, i);
    if (changed_clearly(tally)) continue;
    const char *file = pooling == POOL_BY_FILE ? tally->file : "", *slash = strrchr(file, '/');
    uint32_t index = names_number(known, slash ? slash + 1 : file, pools->len);
    if (index == pools->len) g_array_append_vals(pools, &(struct function_tally){"", file}, 1);
    struct function_tally *pool = AT(pools, function_tally, index);
    if (tally->contexts[AFTER]) pool->file = file;
    tally_add(pool, tally);
  }
  return pools;
}

struct causes diff_causes(const struct point_change *point, const struct diff_scale *scale) {
  struct causes causes = {g_array_new(FALSE, FALSE, sizeof(struct cause))};
  g_autoptr(GArray) tallies = own_times(point->sides, scale->divisors);
  g_autoptr(GArray) files = pool_unclear(tallies, POOL_BY_FILE);
  g_autoptr(GArray) rest = pool_unclear(files, POOL_ALL);
  GArray *covers[SIDES], *const levels[] = {tallies, files, rest};
  for (enum side side = BEFORE; side < SIDES; side++)
    covers[side] = g_array_new(FALSE, FALSE, sizeof(struct covered));
  for (size_t level = 0; level < G_N_ELEMENTS(levels); level++)
    for (guint i = 0; i < levels[level]->len; i++) {
      if (!changed_clearly(AT(levels[level], function_tally, i))) continue;
      struct cause cause = predict_cause(point, AT(levels[level], function_tally, i), covers);
      g_array_append_val(causes.all, cause);
    }
  g_array_sort(causes.all, by_effect);
  for (enum side side = BEFORE; side < SIDES; side++) {
    g_array_sort(covers[side], by_context);
    causes.is_predicted[side] = predict_cover(point, side, covers[side], &causes.predicted[side]);
    g_array_unref(covers[side]);
  }
  return causes;
}
