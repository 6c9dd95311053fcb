#include "analysis/predict/drift.h"

#include "analysis/statistics.h"

/* The ways of fitting that are tried. The one that best foretells the baselines is used. */
static const uint32_t reaches[] = {1, 2, 4};
static const double work_shares[] = {0.33, 0.5, 0.67, 0.75, 0.83, 0.92, 1};
enum { MOST_KINDS_TRIED = 4, FEWEST_BASELINES = 6 };
/* A third of the squares of a standard normal variable are below this. */
#define THIRD_SQUARE 0.1855

struct series {
  const struct window *windows;
  uint32_t count, baseline_count;
  uint32_t *baselines; /* their indexes */
};

/* The baselines from `first` up to `end` that lie around a window, in its run if it has any. `next`
 * is the first that comes after it. */
struct neighbours {
  uint32_t first, end;
};

static struct neighbours neighbours_of(const struct series *series, uint32_t window, uint32_t next,
                                       uint32_t reach) {
  bool is_baseline = series->windows[window].arm == NO_INDEX;
  struct neighbours any = {next - MIN(next, reach + is_baseline),
                           MIN(next + reach, series->baseline_count)};
  struct neighbours own = any;
  uint32_t run = series->windows[window].run;
  while (own.first < own.end && series->windows[series->baselines[own.first]].run != run)
    own.first++;
  while (own.first < own.end && series->windows[series->baselines[own.end - 1]].run != run)
    own.end--;
  return own.end - own.first > is_baseline ? own : any;
}

static void expect(const struct series *series, const double *value, const double *size,
                   uint32_t reach, double *expected) {
  for (uint32_t i = 0, next = 0; i < series->count; i++) {
    next += series->windows[i].arm == NO_INDEX;
    struct neighbours near = neighbours_of(series, i, next, reach);
    double values = 0, sizes = 0;
    for (uint32_t j = near.first; j < near.end; j++) {
      uint32_t baseline = series->baselines[j];
      if (baseline == i && series->baseline_count > 1) continue;
      values += value[baseline];
      sizes += size[baseline];
    }
    expected[i] = size[i] * values / sizes;
  }
}

struct noise {
  double plain, steady;
};

static struct noise noise_of(const struct series *series, const double *value, const double *size,
                             const double *expected) {
  g_autofree double *squares = g_new0(double, series->baseline_count + 1);
  struct noise noise = {0};
  for (uint32_t j = 0; j < series->baseline_count; j++) {
    uint32_t i = series->baselines[j];
    squares[j] = square(value[i] - expected[i]) / size[i];
    noise.plain += squares[j] / series->baseline_count;
  }
  double limit = square(OUTLIER_DEVIATIONS / QUARTILE_DEVIATIONS) *
                 quantile_of(squares, series->baseline_count, 0.5);
  for (uint32_t j = 0; j < series->baseline_count; j++)
    noise.steady += MIN(squares[j], limit) / series->baseline_count;
  return noise;
}

/* A thread that runs freely, or spins, works more for each visit when visits come later. Its work
 * would cancel the very effect that is measured, and shows itself by moving with the arms. */
static bool moves_with_arms(const struct series *series, const struct windows *windows,
                            const double *work, const double *visits) {
  g_autofree double *expected = g_new0(double, series->count + 1);
  expect(series, work, visits, 1, expected);
  double steady = noise_of(series, work, visits, expected).steady, noise = 0, squares = 0, arms = 0;
  /* The baselines are cut off where the arms are, or a machine whose speed jumps would seem to
   * move. */
  for (uint32_t j = 0; j < series->baseline_count; j++) {
    uint32_t i = series->baselines[j];
    noise +=
        MIN(square(work[i] - expected[i]) / visits[i], square(2 * OUTLIER_DEVIATIONS) * steady) /
        series->baseline_count;
  }
  for (guint a = 0; a < windows->arms->len; a++) {
    const GArray *members = AT(windows->arms, arm, a)->windows;
    if (members->len < 2) continue;
    double shift = 0, size = 0;
    for (guint j = 0; j < members->len; j++) {
      uint32_t i = INDEX_AT(members, j);
      double limit = 2 * OUTLIER_DEVIATIONS * sqrt(steady * visits[i]);
      shift += CLAMP(work[i] - expected[i], -limit, limit);
      size += visits[i];
    }
    squares += noise > 0 ? square(shift) / (noise * size) : INFINITY;
    arms++;
  }
  return squares >= arms + 2 * SURE_DEVIATIONS * sqrt(arms);
}

struct search {
  const struct series *series;
  const struct windows *windows;
  const double *cost_ns, *visits;
  struct drift *best;
};

static void try_sizes(struct search *search, const double *size) {
  const struct series *series = search->series;
  struct drift *best = search->best;
  g_autofree double *expected_ns = g_new0(double, series->count + 1);
  for (size_t i = 0; i < G_N_ELEMENTS(reaches); i++) {
    expect(series, search->cost_ns, size, reaches[i], expected_ns);
    struct noise noise = noise_of(series, search->cost_ns, size, expected_ns);
    if (best->reach && noise.steady >= best->steady_noise) continue;
    best->reach = reaches[i];
    best->noise = noise.plain;
    best->steady_noise = noise.steady;
    memcpy(best->size, size, series->count * sizeof *size);
    memcpy(best->expected_ns, expected_ns, series->count * sizeof *size);
  }
}

/* `work` is another measure of how much each window did. */
static void try_work(struct search *search, const double *work) {
  const struct series *series = search->series;
  g_autofree double *size = g_new0(double, series->count + 1);
  double all_work = 0, all_visits = 0;
  for (uint32_t i = 0; i < series->count; i++) {
    if (work[i] <= 0) return;
    all_work += work[i];
    all_visits += search->visits[i];
  }
  if (moves_with_arms(series, search->windows, work, search->visits)) return;
  for (size_t j = 0; j < G_N_ELEMENTS(work_shares); j++) {
    for (uint32_t i = 0; i < series->count; i++)
      size[i] = search->visits[i] +
                work_shares[j] * (work[i] * all_visits / all_work - search->visits[i]);
    try_sizes(search, size);
  }
}

static void try_kinds(struct search *search, const bool *kinds) {
  const struct series *series = search->series;
  g_autofree double *work = g_new0(double, series->count + 1);
  for (uint32_t i = 0; i < series->count; i++)
    work[i] = window_work_ns(search->windows, &series->windows[i], kinds);
  try_work(search, work);
}

/* A thread sleeps as long in each cycle, however fast the machine does its work. A window whose
 * cycles are not known is taken to have had the usual number. */
static void try_cycles(struct search *search) {
  const struct series *series = search->series;
  double cycles = 0, visits = 0;
  for (uint32_t i = 0; i < series->count; i++) {
    cycles += series->windows[i].cycles;
    visits += series->windows[i].cycles ? search->visits[i] : 0;
  }
  if (cycles <= 0) return;
  g_autofree double *work = g_new0(double, series->count + 1);
  for (uint32_t i = 0; i < series->count; i++)
    work[i] =
        series->windows[i].cycles ? series->windows[i].cycles : search->visits[i] * cycles / visits;
  try_work(search, work);
}

static void try_linked_kinds(struct search *search) {
  const GArray *kinds = search->windows->tests->contexts->kinds;
  g_autofree bool *all = g_new0(bool, kinds->len + 1);
  g_autofree bool *one = g_new0(bool, kinds->len + 1);
  double linked_ns = 0;
  for (guint i = 0; i < kinds->len; i++) {
    const struct pooled_kind *kind = AT(kinds, pooled_kind, i);
    all[i] = search->windows->is_work ? kind->is_job : kind->is_linked;
    linked_ns += all[i] * kind->worked_ns;
  }
  try_kinds(search, all);
  for (guint i = 0; i < kinds->len; i++) {
    double worked_ns = AT(kinds, pooled_kind, i)->worked_ns;
    /* Beside other busy threads, the cycle may be a timer's, which says nothing of their progress.
     */
    if (AT(kinds, pooled_kind, i)->is_main && linked_ns > 0 &&
        worked_ns >= (1 - LINKED_SHARE) * linked_ns)
      try_cycles(search);
    if (!all[i] || worked_ns < linked_ns / MOST_KINDS_TRIED || worked_ns == linked_ns) continue;
    one[i] = true;
    try_kinds(search, one);
    one[i] = false;
  }
}

/* The variance of an undisturbed baseline for each unit of size, from the closest third of the
 * pairs of neighbours. That holds even if four in ten were disturbed. */
static double quiet_noise(const struct series *series, const double *cost_ns, const double *size) {
  g_autofree double *squares = g_new0(double, series->baseline_count);
  for (uint32_t j = 1; j < series->baseline_count; j++) {
    uint32_t a = series->baselines[j - 1], b = series->baselines[j];
    squares[j - 1] =
        square(cost_ns[a] / size[a] - cost_ns[b] / size[b]) / (1 / size[a] + 1 / size[b]);
  }
  return quantile_of(squares, series->baseline_count - 1, 1 / 3.0) / THIRD_SQUARE;
}

/* A disturbance only ever slows a window, so each baseline is held near the quicker of those around
 * it. */
static void calm_baselines(const struct series *series, const double *size, double *cost_ns) {
  g_autofree double *raw_ns = g_memdup2(cost_ns, series->count * sizeof *cost_ns);
  double noise = quiet_noise(series, raw_ns, size);
  for (uint32_t j = 0; j < series->baseline_count; j++) {
    uint32_t i = series->baselines[j];
    struct neighbours near = neighbours_of(series, i, j + 1, 2);
    double costs[5] = {0};
    for (uint32_t k = near.first; k < near.end; k++)
      costs[k - near.first] = raw_ns[series->baselines[k]] / size[series->baselines[k]];
    double usual_ns = quantile_of(costs, near.end - near.first, QUIET_QUANTILE) * size[i];
    cost_ns[i] = MIN(raw_ns[i], usual_ns + SURE_DEVIATIONS * sqrt(noise * size[i]));
  }
}

void drift_init(struct drift *drift, const struct windows *windows, bool by_work) {
  uint32_t count = windows->all->len;
  g_autofree uint32_t *baselines = g_new0(uint32_t, count + 1);
  g_autofree double *cost_ns = g_new0(double, count + 1);
  g_autofree double *visits = g_new0(double, count + 1);
  struct series series = {AT(windows->all, window, 0), count, 0, baselines};
  for (uint32_t i = 0; i < count; i++) {
    if (series.windows[i].arm == NO_INDEX) baselines[series.baseline_count++] = i;
    cost_ns[i] = series.windows[i].cost_ns;
    visits[i] = series.windows[i].visits;
  }
  *drift = (struct drift){g_new0(double, count), g_new0(double, count), g_new0(double, count)};
  struct search search = {&series, windows, cost_ns, visits, drift};
  try_sizes(&search, visits);
  if (by_work && series.baseline_count >= FEWEST_BASELINES) try_linked_kinds(&search);
  /* Neighbours' differences overlap, so they are worth fewer than their number. */
  drift->freedom = (series.baseline_count - 1) * 2.0 / 3;
  bool calms = series.baseline_count >= FEWEST_BASELINES;
  if (calms) calm_baselines(&series, drift->size, cost_ns);
  expect(&series, cost_ns, drift->size, drift->reach, drift->steady_ns);
  drift->steady_noise = noise_of(&series, cost_ns, drift->size, drift->steady_ns).plain;
}

void drift_finish(struct drift *drift) {
  g_free(drift->size);
  g_free(drift->expected_ns);
  g_free(drift->steady_ns);
}
