#include "analysis/predict/effects.h"

#include "analysis/predict/drift.h"
#include "analysis/statistics.h"

/* An arm's windows, ready to fit. Each array has `count` entries. */
struct trial {
  uint32_t count;
  double *saved_ns, *credit_ns, *size;
  double all_credit_ns, all_size;
};

/* A thread that sleeps through a whole window is given no credit, though its sleep was as good as
 * shortened. */
static double unseen_credit_ns(const struct windows *windows, const struct arm *arm,
                               double given_ns, double visits) {
  const GArray *cover = AT(windows->tests->all, tested, arm->tested)->cover;
  double all_ns = 0, asleep_ns = 0;
  for (guint i = 0; i < cover->len; i++) {
    const struct covered *covered = AT(cover, covered, i);
    const struct context *context = AT(windows->tests->contexts->all, context, covered->context);
    double time_ns =
        covered->speedup * (windows->is_work ? context->time_ns : context->measured_ns);
    all_ns += time_ns;
    asleep_ns += context->asleep * time_ns;
  }
  double share = windows->is_work ? arm->wall_ns / MAX(windows->run_wall_ns, 1)
                                  : visits / MAX(windows->visits, 1);
  share *= (arm->slows ? MIN(arm->speedup, LARGEST_SLOWDOWN) : arm->speedup) / 100.0;
  /* Far more than was expected means that the sleeps belong to this phase of the program. */
  double missing_ns = MIN(share * all_ns - given_ns, share * asleep_ns);
  return missing_ns > -share * asleep_ns / 4 ? missing_ns : 0;
}

static void gather_credit(const struct windows *windows, const struct drift *drift,
                          const struct arm *arm, struct trial *trial) {
  double visits = 0;
  for (uint32_t j = 0; j < trial->count; j++) {
    uint32_t i = INDEX_AT(arm->windows, j);
    const struct window *window = AT(windows->all, window, i);
    /* Coz records no credit, nor a line's time: each of its lines is taken to be all of the cost.
     */
    trial->credit_ns[j] =
        windows->imported ? drift->expected_ns[i] * arm->speedup / 100 : fabs(window->credit_ns);
    trial->size[j] = drift->size[i];
    trial->all_credit_ns += trial->credit_ns[j];
    trial->all_size += trial->size[j];
    visits += window->visits;
  }
  double unseen_ns = unseen_credit_ns(windows, arm, trial->all_credit_ns, visits);
  for (uint32_t j = 0; j < trial->count; j++)
    trial->credit_ns[j] += unseen_ns * trial->size[j] / trial->all_size;
  trial->all_credit_ns += unseen_ns;
}

/* Where the code's time comes in rare bursts, a window that stands out is the signal. */
static bool earns_steadily(const struct trial *trial) {
  double spread_ns = 0;
  for (uint32_t j = 0; j < trial->count; j++)
    spread_ns +=
        fabs(trial->credit_ns[j] - trial->all_credit_ns * trial->size[j] / trial->all_size);
  return spread_ns < trial->all_credit_ns / 2;
}

/* As with baselines, a slow window is held near the quicker ones, whose spread is the arm's own
 * noise. */
static void calm_windows(struct trial *trial, double sign, double common_noise) {
  g_autofree double *values = g_new0(double, trial->count + 1);
  for (uint32_t j = 0; j < trial->count; j++) {
    /* A window that happened to earn next to nothing would make its noise seem a vast effect. */
    double least_ns = trial->all_credit_ns * trial->size[j] / trial->all_size / 2;
    values[j] = -sign * trial->saved_ns[j] / MAX(trial->credit_ns[j], least_ns);
  }
  double usual = -sign * quantile_of(values, trial->count, QUIET_QUANTILE);
  for (uint32_t j = 0; j < trial->count; j++)
    values[j] = sign * (usual * trial->credit_ns[j] - trial->saved_ns[j]) / sqrt(trial->size[j]);
  double spread = quantile_of(values, trial->count, 0.5) - quantile_of(values, trial->count, 0.25);
  double deviation = MAX(spread / QUARTILE_DEVIATIONS, sqrt(common_noise));
  for (uint32_t j = 0; j < trial->count; j++) {
    double slower_ns = sign * (usual * trial->credit_ns[j] - trial->saved_ns[j]);
    trial->saved_ns[j] +=
        sign * MAX(slower_ns - OUTLIER_DEVIATIONS * deviation * sqrt(trial->size[j]), 0);
  }
}

static void draw_errors(struct arm *arm, uint32_t number, const struct trial *trial,
                        const struct drift *drift, double common_noise) {
  /* Windows share the baselines between them, so a block must be longer than the reach of those. */
  uint32_t block_windows = 4 * drift->reach;
  struct uncertain own = {0};
  double squares = 0, blocks = 0, residual_ns = 0;
  for (uint32_t j = 0; j < trial->count; j++) {
    uint32_t block = INDEX_AT(arm->windows, j) / block_windows;
    residual_ns += trial->saved_ns[j] - arm->effect.value * trial->credit_ns[j];
    if (j + 1 < trial->count && INDEX_AT(arm->windows, j + 1) / block_windows == block) continue;
    for (int draw = 0; draw < DRAWS; draw++)
      own.errors[draw] += (float)residual_ns * draw_sign(chance_source(CHANCE_BLOCK, block), draw);
    squares += square(residual_ns);
    residual_ns = 0;
    blocks++;
  }
  /* A few blocks say little about their own noise, so they borrow from the baselines. */
  double borrowed = MIN(BORROWED_FREEDOM, drift->freedom), freedom = blocks - 1 + borrowed;
  double common = borrowed * common_noise * trial->all_size;
  double variance = freedom > 0 ? (blocks * squares + common) / freedom
                                : square(MAX(fabs(arm->effect.value), 1) * trial->all_credit_ns);
  for (int draw = 0; draw < DRAWS; draw++)
    own.errors[draw] = (float)(own.errors[draw] * sqrt(blocks) +
                               sqrt(freedom > 0 ? common : variance) *
                                   draw_sign(chance_source(CHANCE_ARM, number), draw));
  double widening = student_95(blocks - 1 + MIN(drift->freedom, 4 * BORROWED_FREEDOM)) / NORMAL_95;
  double drawn = uncertain_deviation(&own);
  if (drawn > 0 && isfinite(drawn))
    uncertain_add(&arm->effect, &own, widening * sqrt(variance) / drawn / trial->all_credit_ns);
}

static void fit_arm(struct windows *windows, const struct drift *drift, uint32_t number,
                    bool is_percentile) {
  struct arm *arm = AT(windows->arms, arm, number);
  uint32_t count = arm->windows->len;
  g_autofree double *room = g_new0(double, 3 * (size_t)count + 1);
  struct trial trial = {count, room, room + count, room + 2 * (size_t)count};
  gather_credit(windows, drift, arm, &trial);
  if (!(trial.all_credit_ns >= 1)) {
    arm->is_dropped = true;
    return;
  }
  bool steady = !is_percentile && earns_steadily(&trial), calm = steady && count >= 3;
  for (uint32_t j = 0; j < count; j++) {
    uint32_t i = INDEX_AT(arm->windows, j);
    const struct window *window = AT(windows->all, window, i);
    double saved_ns = (steady ? drift->steady_ns : drift->expected_ns)[i] - window->cost_ns;
    trial.saved_ns[j] = arm->slows ? -saved_ns : saved_ns;
    arm->visits += window->visits;
  }
  if (calm) calm_windows(&trial, arm->slows ? -1 : 1, drift->steady_noise);
  for (uint32_t j = 0; j < count; j++) arm->effect.value += trial.saved_ns[j] / trial.all_credit_ns;
  arm->credit_ns = trial.all_credit_ns;
  /* One disturbed window among two cannot be told from the truth. */
  draw_errors(arm, number, &trial, drift, calm ? drift->steady_noise : drift->noise);
}

/* Every window says what a visit costs, once its experiment is undone. */
static struct baseline describe(const struct windows *windows, const struct drift *drift,
                                bool is_percentile) {
  double cost_ns = 0, visits = 0, wall_ns = 0, own_cost_ns = 0, own_visits = 0, own_wall_ns = 0;
  for (guint i = 0; i < windows->all->len; i++) {
    const struct window *window = AT(windows->all, window, i);
    const struct arm *arm = window->arm == NO_INDEX ? NULL : AT(windows->arms, arm, window->arm);
    if (arm && (is_percentile || windows->imported)) continue;
    cost_ns += window->cost_ns + (arm ? arm->effect.value * window->credit_ns : 0);
    visits += window->visits;
    wall_ns += window->wall_ns;
    own_cost_ns += !arm * window->cost_ns;
    own_visits += !arm * window->visits;
    own_wall_ns += !arm * window->wall_ns;
  }
  double squares = 0, count = windows->baselines;
  for (guint i = 0; i < windows->all->len; i++) {
    const struct window *window = AT(windows->all, window, i);
    if (window->arm == NO_INDEX)
      squares += square(window->cost_ns - own_cost_ns / own_visits * window->visits);
  }
  if (cost_ns <= 0) cost_ns = own_cost_ns * visits / own_visits;
  return (struct baseline){
      .cost_ns = cost_ns / visits,
      .error_ns = count > 1
                      ? student_95(count - 1) * sqrt(squares * count / (count - 1)) / own_visits
                      : cost_ns / visits,
      .wall_ns = own_wall_ns / own_visits,
      .pace = cost_ns / wall_ns,
      .noise = sqrt(drift->steady_noise * own_visits / count) / (own_cost_ns / count)};
}

struct baseline effects_fit(struct windows *windows, bool is_percentile) {
  if (!windows->baselines) return (struct baseline){0};
  struct drift drift;
  drift_init(&drift, windows, !is_percentile);
  for (uint32_t i = 0; i < windows->arms->len; i++) fit_arm(windows, &drift, i, is_percentile);
  struct baseline baseline = describe(windows, &drift, is_percentile);
  drift_finish(&drift);
  return baseline.cost_ns > 0 && isfinite(baseline.cost_ns) ? baseline : (struct baseline){0};
}
