#include "analysis/predict/model.h"

#include "analysis/predict/criticality.h"
#include "analysis/predict/percentiles.h"
#include "analysis/statistics.h"

#define ARM(model, index) AT((model)->windows.arms, arm, index)
#define TESTED(model, index) AT((model)->tests->all, tested, index)

double model_weight(const struct model *model, uint32_t context) {
  const struct context *found = AT(model->tests->contexts->all, context, context);
  if (model->windows.imported) {
    /* Each line is taken to be all of the cost, however many runs it is in. */
    if (found->line == NO_INDEX) return 0;
    return 1.0 / AT(model->tests->contexts->subjects, subject, found->line)->contexts->len;
  }
  if (found->kind == NO_INDEX) return found->measured_ns * model->old_weight;
  double weight = (model->windows.is_work ? found->time_ns : found->measured_ns) * model->weight;
  /* Code that runs for less is also preempted for less. A real slowdown feels that; a pause does
   * not. */
  const struct pooled_kind *kind = AT(model->tests->contexts->kinds, pooled_kind, found->kind);
  bool misses_load = !model->windows.slows && !found->asleep && kind->worked_ns > 0;
  return misses_load ? weight * (1 + kind->lost_ns / kind->worked_ns) : weight;
}

bool model_is_slack(const struct model *model, uint32_t context) {
  const struct contexts *contexts = model->tests->contexts;
  const struct context *found = AT(contexts->all, context, context);
  return found->kind != NO_INDEX && !found->asleep &&
         AT(contexts->kinds, pooled_kind, found->kind)->is_linked &&
         model->cells[model->tests->cell_of[context]].value < SLACK_CRITICALITY * model->scale;
}

static double weight_of(const struct model *model, const struct tested *tested) {
  double weight = 0;
  for (guint i = 0; i < tested->cover->len; i++) {
    const struct covered *covered = AT(tested->cover, covered, i);
    weight += covered->speedup * model_weight(model, covered->context);
  }
  return weight;
}

struct uncertain model_arm_gain(const struct model *model, const struct arm *arm) {
  double removed = arm->speedup * weight_of(model, TESTED(model, arm->tested));
  /* With no time on record, the credit that was given says how much it was. */
  if (removed <= 0) removed = 100 * arm->credit_ns / arm->visits / model->baseline.cost_ns;
  struct uncertain gain = {0};
  uncertain_add(&gain, &arm->effect, removed);
  return gain;
}

static struct uncertain straight_gain(const struct model *model, const struct arm *arm) {
  const GArray *cover = TESTED(model, arm->tested)->cover;
  g_autofree double *removed = g_new0(double, model->tests->cells->len);
  for (guint i = 0; i < cover->len; i++) {
    const struct covered *covered = AT(cover, covered, i);
    removed[model->tests->cell_of[covered->context]] +=
        arm->speedup * covered->speedup * model_weight(model, covered->context);
  }
  struct uncertain gain = {0};
  for (guint cell = 0; cell < model->tests->cells->len; cell++)
    if (removed[cell] > 0) uncertain_add(&gain, &model->cells[cell], removed[cell]);
  return gain;
}

/* A bend too slight to be proved would still tilt the line, if the arm is exact enough to count. */
static bool falls_short(const struct uncertain *straight, const struct uncertain *gained) {
  struct uncertain shortfall = *straight;
  uncertain_add(&shortfall, gained, -1);
  bool counts = uncertain_deviation(gained) < uncertain_deviation(straight);
  return straight->value > 0 &&
         shortfall.value > (counts ? 0 : NORMAL_95 * uncertain_deviation(&shortfall));
}

static bool gives_figures(const struct arm *arm) { return !arm->is_check && !arm->is_dropped; }

static bool has_contexts(const struct model *model, const struct arm *arm) {
  uint32_t first = AT(TESTED(model, arm->tested)->cover, covered, 0)->context;
  return AT(model->tests->contexts->all, context, first)->kind != NO_INDEX;
}

/* One disturbed window could split a group, so code must have had enough to tell such a one. */
static bool bears_on_groups(const struct model *model, const struct arm *arm) {
  return gives_figures(arm) && has_contexts(model, arm) &&
         (arm->windows->len >= FEWEST_WINDOWS ||
          TESTED(model, arm->tested)->level != LEVEL_FUNCTION);
}

static bool is_gentle(const struct model *model, const struct arm *arm) {
  double share = weight_of(model, TESTED(model, arm->tested)) * model->scale;
  return arm->slows || arm->speedup / 100.0 * MIN(share, 1) <= GENTLE_REACH;
}

static int compare_speedups(gconstpointer first, gconstpointer second, void *model) {
  return (int)ARM((struct model *)model, *(const uint32_t *)first)->speedup -
         (int)ARM((struct model *)model, *(const uint32_t *)second)->speedup;
}

static int compare_windows(gconstpointer first, gconstpointer second, void *model) {
  return (int)ARM((struct model *)model, *(const uint32_t *)second)->windows->len -
         (int)ARM((struct model *)model, *(const uint32_t *)first)->windows->len;
}

static void list_arms(struct model *model) {
  for (uint32_t i = 0; i < model->windows.arms->len; i++) {
    const struct arm *arm = ARM(model, i);
    if (!gives_figures(arm)) continue;
    GArray **list = (GArray **)&model->arms_of->pdata[arm->tested];
    if (!*list) *list = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(*list, i);
  }
  for (guint i = 0; i < model->arms_of->len; i++)
    if (model->arms_of->pdata[i])
      g_array_sort_with_data(model->arms_of->pdata[i], compare_speedups, model);
}

static void fit_cells(struct model *model, GArray *slopes) {
  g_array_sort_with_data(slopes, compare_windows, model);
  g_array_set_size(slopes, MIN(slopes->len, MOST_FITTED_ARMS));
  criticality_fit(&model->windows, slopes, model->scale, model->cells, model->split);
}

/* What the arm has surely gained. */
static double least_gain(const struct model *model, const struct arm *arm) {
  if (arm->windows->len < FEWEST_WINDOWS) return 0;
  struct uncertain gain = model_arm_gain(model, arm);
  return gain.value - SURE_DEVIATIONS * uncertain_deviation(&gain);
}

/* Code with no sure gain at any speedup has time to spare, rather than a bend. An arm of few
 * windows cannot show that. */
static bool may_gain(const struct model *model, const struct arm *arm) {
  if (arm->windows->len < FEWEST_WINDOWS) return true;
  const GArray *arms = model->arms_of->pdata[arm->tested];
  for (guint i = 0; i < arms->len; i++)
    if (least_gain(model, ARM(model, INDEX_AT(arms, i))) > 0) return true;
  return false;
}

/* Returns whether any joined `slopes`. */
static bool join_straight_arms(const struct model *model, const GArray *strong, bool *bent,
                               GArray *slopes) {
  guint before = slopes->len;
  for (guint i = 0; i < strong->len; i++) {
    uint32_t index = INDEX_AT(strong, i);
    if (!bent[index]) continue;
    struct uncertain gained = model_arm_gain(model, ARM(model, index));
    struct uncertain straight = straight_gain(model, ARM(model, index));
    bent[index] = falls_short(&straight, &gained) && may_gain(model, ARM(model, index));
    if (!bent[index] && ARM(model, index)->windows->len >= FEWEST_WINDOWS)
      g_array_append_val(slopes, index);
  }
  return slopes->len > before;
}

/* Strong arms are the most exact, so those that keep to the straight line join the gentle ones. */
static void fit_groups(struct model *model, bool *bent) {
  g_autoptr(GArray) slopes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_autoptr(GArray) strong = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  for (uint32_t i = 0; i < model->windows.arms->len; i++)
    if (bears_on_groups(model, ARM(model, i)))
      g_array_append_val(is_gentle(model, ARM(model, i)) ? slopes : strong, i);
  if (!slopes->len && !strong->len) return;
  bool has_gentle = slopes->len > 0;
  if (!has_gentle) g_array_append_vals(slopes, strong->data, strong->len);
  fit_cells(model, slopes);
  for (guint i = 0; has_gentle && i < strong->len; i++) bent[INDEX_AT(strong, i)] = true;
  /* Those that join make the line more exact, which may clear the others. */
  for (int pass = 0; pass < 2 && join_straight_arms(model, strong, bent, slopes); pass++)
    fit_cells(model, slopes);
  for (guint i = 0; i < model->tests->contexts->all->len; i++)
    if (AT(model->tests->contexts->all, context, i)->kind != NO_INDEX)
      model->known[model->tests->cell_of[i]] = true;
}

/* An arm of one window only borrows its error. If such arms disagree by more, they know better. */
static void widen_to_scatter(const struct model *model, const GArray *arms, const bool *bent,
                             struct uncertain *slope) {
  double squares = 0, freedom = -1;
  for (guint i = 0; i < arms->len; i++) {
    const struct arm *arm = ARM(model, INDEX_AT(arms, i));
    double deviation = uncertain_deviation(&arm->effect);
    if (bent[INDEX_AT(arms, i)] || deviation <= 0) continue;
    squares += square((arm->effect.value - slope->value) / deviation);
    freedom++;
  }
  for (int draw = 0; freedom > 0 && squares > freedom && draw < DRAWS; draw++)
    slope->errors[draw] *= (float)sqrt(squares / freedom);
}

/* Pools the arms of one target, from the gentlest up, for as long as they keep to a straight line.
 */
static struct uncertain pool_arms(const struct model *model, const GArray *arms, bool *bent) {
  struct uncertain slope = {0};
  double credit_ns = 0;
  for (guint i = 0; i < arms->len; i++) {
    const struct arm *arm = ARM(model, INDEX_AT(arms, i));
    /* Coz spreads its experiments over so many speedups that no single one shows a bend. */
    bent[INDEX_AT(arms, i)] =
        i && !arm->slows && !model->windows.imported && falls_short(&slope, &arm->effect);
    if (bent[INDEX_AT(arms, i)]) continue;
    struct uncertain pooled = {0};
    uncertain_add(&pooled, &slope, credit_ns / (credit_ns + arm->credit_ns));
    credit_ns += arm->credit_ns;
    uncertain_add(&pooled, &arm->effect, arm->credit_ns / credit_ns);
    slope = pooled;
  }
  if (model->windows.imported) widen_to_scatter(model, arms, bent, &slope);
  return slope;
}

/* Where no run tested everything, a cell is as critical as the smallest code around it that was. */
static void fit_alone(struct model *model, bool *bent) {
  const struct tests *tests = model->tests;
  g_autofree double *source_ns = g_new0(double, tests->cells->len);
  for (guint i = 0; i < tests->all->len; i++) {
    const GArray *arms = model->arms_of->pdata[i];
    const struct tested *tested = TESTED(model, i);
    if (!arms || (model->windows.grouped && has_contexts(model, ARM(model, INDEX_AT(arms, 0)))))
      continue;
    struct uncertain slope = pool_arms(model, arms, bent);
    for (guint j = 0; j < tested->cover->len; j++) {
      uint32_t cell = tests->cell_of[AT(tested->cover, covered, j)->context];
      if (model->known[cell] && source_ns[cell] <= tested->time_ns) continue;
      model->cells[cell] = slope;
      model->known[cell] = true;
      source_ns[cell] = tested->time_ns;
    }
  }
}

/* Faster code does no harm, and saves no more than its own time, unless the data insist. */
static void keep_possible(struct model *model) {
  bool bounded = model->is_throughput && !model->windows.slows && !model->windows.imported;
  for (guint i = 0; i < model->tests->cells->len; i++) {
    struct uncertain *cell = &model->cells[i];
    double reach = SURE_DEVIATIONS * uncertain_deviation(cell);
    if (cell->value < 0 && cell->value + reach > 0) cell->value = 0;
    if (bounded && cell->value > 1 && cell->value - reach < 1) cell->value = 1;
  }
}

static double drawn(const struct uncertain *number, int draw) {
  return number->value + (draw < 0 ? 0 : number->errors[draw]);
}

/* How likely it is that the shortfall is an error, if a ceiling could be at any height. */
static double chance_of_error(const struct uncertain *shortfall, double straight) {
  double deviation = uncertain_deviation(shortfall);
  if (deviation <= 0) return 0;
  double deviations = shortfall->value / deviation;
  double as_error = exp(-square(deviations) / 2) / (deviation * sqrt(2 * G_PI));
  double as_ceiling = erfc(-deviations / G_SQRT2) / 2 / straight;
  return as_error / (as_error + as_ceiling);
}

/* One arm that falls short has met a ceiling, or else it and the line should be pooled. */
static void weigh_ceiling(struct limit *limit) {
  struct bend *bend = AT(limit->bends, bend, 0);
  struct uncertain shortfall = bend->straight;
  uncertain_add(&shortfall, &bend->gained, -1);
  double own = square(uncertain_deviation(&bend->gained));
  double pull = own > 0 ? own / (own + square(uncertain_deviation(&bend->straight))) : 0;
  double kept = bend->gained.value / bend->straight.value;
  double chance = chance_of_error(&shortfall, bend->straight.value);
  double pooled = kept + pull * (1 - kept);
  uncertain_add(&bend->gained, &shortfall, chance * pull);
  /* So slight a shortfall may be a bias of the arm's, which its error does not show. */
  if (kept > SLIGHT_BEND) chance = 1;
  limit->onward.value = chance * pooled;
  for (int draw = 0; draw < DRAWS; draw++)
    limit->onward.errors[draw] = (float)(sqrt(chance * (1 - chance)) * pooled) *
                                 draw_sign(chance_source(CHANCE_CEILING, limit->tested), draw);
}

double limit_cap(const struct limit *limit, double straight, int draw) {
  guint count = limit->bends->len, index = 0;
  while (index + 2 < count && AT(limit->bends, bend, index + 1)->straight.value < straight) index++;
  const struct bend *from = AT(limit->bends, bend, index);
  const struct bend *to = AT(limit->bends, bend, MIN(index + 1, count - 1));
  double run = to->straight.value - from->straight.value;
  double slope = run > 0 ? (to->gained.value - from->gained.value) / run : 0;
  slope = CLAMP(slope, 0, MIN(1, from->gained.value / from->straight.value));
  if (count == 1 && straight > from->straight.value) slope = drawn(&limit->onward, draw);
  return drawn(&from->gained, draw) + slope * (straight - drawn(&from->straight, draw));
}

/* What is left of the cost at the limit, and is no critical code, is the slack code's. */
static void find_relief(struct model *model, struct limit *limit, uint32_t bit) {
  double critical = 0;
  for (guint i = 0; i < model->tests->contexts->all->len; i++) {
    if (model->limits_of[i] & bit) continue;
    if (model_is_slack(model, i))
      limit->slack_weight += model_weight(model, i);
    else
      critical += 100 * model_weight(model, i) * model->cells[model->tests->cell_of[i]].value;
  }
  double left = 100 - AT(limit->bends, bend, limit->bends->len - 1)->gained.value - critical;
  limit->relief = CLAMP(left, 0, 100 * limit->slack_weight * model->scale);
}

/* The bend of a group that has much slack code in it says little of its critical code alone. */
static bool sets_limit(const struct model *model, const struct tested *tested) {
  if (tested->level == LEVEL_FUNCTION || tested->level == LEVEL_CHANGES || !model->is_throughput)
    return true;
  double slack = 0;
  for (guint i = 0; i < tested->cover->len; i++) {
    uint32_t context = AT(tested->cover, covered, i)->context;
    slack += model_is_slack(model, context) * model_weight(model, context);
  }
  return slack < weight_of(model, tested) / 4;
}

static bool is_within(const struct tested *part, const struct tested *whole) {
  guint j = 0;
  for (guint i = 0; i < part->cover->len; i++) {
    const struct covered *own = AT(part->cover, covered, i);
    while (j < whole->cover->len && AT(whole->cover, covered, j)->context < own->context) j++;
    if (j == whole->cover->len || AT(whole->cover, covered, j)->context != own->context ||
        AT(whole->cover, covered, j)->speedup < own->speedup)
      return false;
  }
  return true;
}

/* The whole gains no less than a part of it. Where a part says otherwise, the two are pooled. */
static void lift_by_parts(const struct model *model, const struct arm *whole,
                          struct uncertain *gained) {
  for (guint i = 0; i < model->windows.arms->len; i++) {
    const struct arm *part = ARM(model, i);
    if (part->tested == whole->tested || !gives_figures(part) || part->slows ||
        part->speedup != whole->speedup || part->windows->len < FEWEST_WINDOWS ||
        !is_within(TESTED(model, part->tested), TESTED(model, whole->tested)))
      continue;
    struct uncertain excess = model_arm_gain(model, part);
    double own = square(uncertain_deviation(gained)),
           both = own + square(uncertain_deviation(&excess));
    uncertain_add(&excess, gained, -1);
    if (excess.value > 0 && both > 0) uncertain_add(gained, &excess, own / both);
  }
}

static void find_limits(struct model *model, const bool *bent) {
  for (guint i = 0; i < model->arms_of->len && model->limits->len < MOST_LIMITS; i++) {
    const GArray *arms = model->arms_of->pdata[i];
    g_autoptr(GArray) bends = g_array_new(FALSE, FALSE, sizeof(struct bend));
    double gained_before = 0;
    for (guint j = 0; arms && j < arms->len; j++) {
      const struct arm *arm = ARM(model, INDEX_AT(arms, j));
      if (arm->windows->len < 2) continue;
      struct bend bend = {straight_gain(model, arm), model_arm_gain(model, arm)};
      if (bent[INDEX_AT(arms, j)]) lift_by_parts(model, arm, &bend.gained);
      /* More speed cannot gain less. An arm that says so has run into the limits of pausing. */
      bool possible = bend.gained.value > gained_before / 2;
      gained_before = MAX(gained_before, least_gain(model, arm));
      if (bent[INDEX_AT(arms, j)] && possible && bend.straight.value > bend.gained.value)
        g_array_append_val(bends, bend);
    }
    if (!bends->len || !sets_limit(model, TESTED(model, i))) continue;
    struct limit limit = {i, g_steal_pointer(&bends)};
    if (limit.bends->len == 1) weigh_ceiling(&limit);
    uint32_t bit = 1U << model->limits->len;
    const GArray *cover = TESTED(model, i)->cover;
    for (guint j = 0; j < cover->len; j++) model->limits_of[AT(cover, covered, j)->context] |= bit;
    find_relief(model, &limit, bit);
    g_array_append_val(model->limits, limit);
  }
}

/* Doubts of one place are kept with its samples. A slowdown needs nobody to pause, so few touch it.
 */
static void find_doubts(struct model *model) {
  double wall_ns = 0, doubted_ns[8] = {0};
  for (guint i = 0; i < model->windows.arms->len; i++) {
    const struct arm *arm = ARM(model, i);
    wall_ns += gives_figures(arm) * arm->wall_ns;
    for (size_t bit = 0; gives_figures(arm) && bit < G_N_ELEMENTS(doubted_ns); bit++)
      doubted_ns[bit] += arm->doubted_ns[bit];
  }
  for (size_t bit = 0; bit < G_N_ELEMENTS(doubted_ns); bit++)
    if (doubted_ns[bit] > wall_ns / 3) model->doubts |= 1U << bit;
  /* Paused threads ask for no core, so load may show only between experiments. */
  if (3 * model->windows.loaded_baselines > model->windows.baselines) model->doubts |= DOUBT_LOAD;
  model->doubts &= DOUBT_LOAD | (model->windows.slows ? 0 : DOUBT_OUTSIDE | DOUBT_IO_URING);
}

static void set_weights(struct model *model) {
  const struct windows *windows = &model->windows;
  double cost_ns = model->baseline.cost_ns;
  double all_ns =
      windows->is_work ? windows->run_wall_ns * model->baseline.pace : windows->visits * cost_ns;
  model->weight = all_ns > 0 ? 1 / all_ns : 0;
  model->old_weight = windows->old_visits > 0 ? 1 / (windows->old_visits * cost_ns) : 0;
  /* Time saved on one request is saved for all that queue behind it. */
  model->scale =
      model->is_throughput || windows->imported ? 1 : MAX(1, cost_ns / model->baseline.wall_ns);
}

static void free_list(void *list) {
  if (list) g_array_unref(list);
}

static void clear_limit(void *limit) { g_array_unref(((struct limit *)limit)->bends); }

struct model *model_new(const struct tests *tests, const struct point *point, double quantile) {
  struct model *model = g_new(struct model, 1);
  *model = (struct model){.tests = tests,
                          .is_throughput = point->kind == POINT_THROUGHPUT,
                          .scale = 1,
                          .cells = g_new0(struct uncertain, tests->cells->len),
                          .known = g_new0(bool, tests->cells->len),
                          .split = g_new0(bool, tests->features->len),
                          .arms_of = g_ptr_array_new_with_free_func(free_list),
                          .limits = g_array_new(FALSE, FALSE, sizeof(struct limit)),
                          .limits_of = g_new0(uint32_t, tests->contexts->all->len + 1)};
  g_ptr_array_set_size(model->arms_of, (int)tests->all->len);
  g_array_set_clear_func(model->limits, clear_limit);
  windows_init(&model->windows, tests, point);
  if (quantile > 0 && !percentile_as_mean(&model->windows, quantile)) return model;
  model->baseline = effects_fit(&model->windows, quantile > 0);
  if (model->baseline.cost_ns <= 0) return model;
  set_weights(model);
  list_arms(model);
  g_autofree bool *bent = g_new0(bool, model->windows.arms->len + 1);
  if (model->windows.grouped) fit_groups(model, bent);
  fit_alone(model, bent);
  keep_possible(model);
  find_limits(model, bent);
  find_doubts(model);
  return model;
}

void model_free(struct model *model) {
  windows_finish(&model->windows);
  g_free(model->cells);
  g_free(model->known);
  g_free(model->split);
  g_ptr_array_unref(model->arms_of);
  g_array_unref(model->limits);
  g_free(model->limits_of);
  g_free(model);
}

enum check model_check(const struct model *model) {
  const struct arm *real = NULL, *paused = NULL;
  for (guint i = 0; i < model->windows.arms->len; i++)
    if (ARM(model, i)->is_check && ARM(model, i)->slows) real = ARM(model, i);
  for (guint i = 0; real && i < model->windows.arms->len; i++) {
    const struct arm *arm = ARM(model, i);
    if (arm->tested == real->tested && !arm->slows && arm->is_check) paused = arm;
  }
  if (!paused || real->credit_ns <= 0 || paused->credit_ns <= 0) return CHECK_AGREES;
  struct uncertain difference = real->effect;
  /* All the code cannot be more than all of the cost. A delay that falls inside a lock says so, and
   * that is no fault of the pauses. */
  difference.value = MIN(difference.value, 1 / weight_of(model, TESTED(model, real->tested)));
  double size = MAX(fabs(difference.value), fabs(paused->effect.value));
  uncertain_add(&difference, &paused->effect, -1);
  double deviations = fabs(difference.value) / uncertain_deviation(&difference);
  if (fabs(difference.value) <= CHECK_TOLERANCE * size || deviations < 1) return CHECK_AGREES;
  /* It is asked again and again, and the first windows are short, so chance must not be enough. */
  bool enough = MIN(real->windows->len, paused->windows->len) >= 2 * FEWEST_WINDOWS;
  return enough && deviations > SURE_DEVIATIONS + 1 ? CHECK_FAILS : CHECK_UNCLEAR;
}
