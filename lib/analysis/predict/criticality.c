#include "analysis/predict/criticality.h"

#include "analysis/statistics.h"

/* The spreads that are weighed against the data, in units of the scale: among crews, among
 * segments, and between what an arm measures and a straight line. */
static const double crew_spreads[] = {0.05, 0.25, 0.75};
static const double segment_spreads[] = {0.003, 0.04, 0.2, 0.5};
static const double misfits[] = {0.002, 0.01, 0.03};
/* Tested code that is not split off is like its group; or, at these odds, spread around it. */
#define MIXED_SPREAD 0.35
#define MIXED_ODDS 0.1
/* Of a term that the data alone decide. */
#define FREE_SPREAD 3.0
enum { MOST_SPLITS = 12 };

struct fit {
  const struct tests *tests;
  uint32_t arms, features;
  double *shares;                /* for each arm, of its time in each feature */
  double *effects, *variances;   /* for each arm */
  double *grams[FEATURE_LEVELS]; /* for each pair of arms, how much of that level they share */
  double spreads[FEATURE_LEVELS], misfit;
  double *tested_gram, tested_spread; /* the same for code with arms of its own, split or not */
  bool *has_arms;
  double *factor; /* the Cholesky factor of the arms' covariance */
  bool *split;
  bool *left_out; /* for each feature, whether it has arms of its own, and none is among these */
};

static enum feature_level level_of(const struct fit *fit, uint32_t feature) {
  return g_array_index(fit->tests->features, enum feature_level, feature);
}

static double *shares_of(const struct fit *fit, uint32_t arm) {
  return &fit->shares[(size_t)arm * fit->features];
}

static void fill_shares(const struct windows *windows, const struct tested *tested,
                        double *shares) {
  const struct tests *tests = windows->tests;
  g_autofree double *cell_ns = g_new0(double, tests->cells->len);
  double all_ns = 0;
  for (guint i = 0; i < tested->cover->len; i++) {
    const struct covered *covered = AT(tested->cover, covered, i);
    const struct context *context = AT(tests->contexts->all, context, covered->context);
    double time_ns =
        covered->speedup * (windows->is_work ? context->time_ns : context->measured_ns);
    if (context->kind == NO_INDEX) continue;
    cell_ns[tests->cell_of[covered->context]] += time_ns;
    all_ns += time_ns;
  }
  for (guint i = tests->cells->len; all_ns > 0 && i--;) {
    const struct cell *cell = AT(tests->cells, cell, i);
    if (cell->feature != NO_INDEX) shares[cell->feature] += cell_ns[i] / all_ns;
    if (cell->parent != NO_INDEX) cell_ns[cell->parent] += cell_ns[i];
  }
}

static void add_to_gram(const struct fit *fit, uint32_t feature, double *gram) {
  for (uint32_t a = 0; a < fit->arms; a++)
    for (uint32_t b = 0; shares_of(fit, a)[feature] > 0 && b <= a; b++)
      gram[a * fit->arms + b] += shares_of(fit, a)[feature] * shares_of(fit, b)[feature];
}

static void factorise(struct fit *fit) {
  uint32_t count = fit->arms;
  for (uint32_t a = 0; a < count; a++) {
    for (uint32_t b = 0; b <= a; b++) {
      double noise = a == b ? fit->variances[a] + square(fit->misfit) : 0, sum = noise;
      sum += square(fit->tested_spread) * fit->tested_gram[a * count + b];
      for (int level = 0; level < FEATURE_LEVELS; level++)
        sum += square(fit->spreads[level]) * fit->grams[level][a * count + b];
      for (uint32_t k = 0; k < b; k++)
        sum -= fit->factor[a * count + k] * fit->factor[b * count + k];
      fit->factor[a * count + b] =
          a == b ? sqrt(MAX(sum, noise)) : sum / fit->factor[b * count + b];
    }
  }
}

/* Makes the arms' values independent, with a variance of 1, and returns the sum of their squares.
 */
static double whiten(const struct fit *fit, double *values) {
  double squares = 0;
  for (uint32_t a = 0; a < fit->arms; a++) {
    for (uint32_t k = 0; k < a; k++) values[a] -= fit->factor[a * fit->arms + k] * values[k];
    values[a] /= fit->factor[a * fit->arms + a];
    squares += square(values[a]);
  }
  return squares;
}

static void solve(const struct fit *fit, double *values) {
  whiten(fit, values);
  for (uint32_t a = fit->arms; a--;) {
    for (uint32_t k = a + 1; k < fit->arms; k++)
      values[a] -= fit->factor[k * fit->arms + a] * values[k];
    values[a] /= fit->factor[a * fit->arms + a];
  }
}

static double log_likelihood(struct fit *fit) {
  factorise(fit);
  g_autofree double *values = g_memdup2(fit->effects, fit->arms * sizeof(double));
  double sum = -whiten(fit, values) / 2;
  for (uint32_t a = 0; a < fit->arms; a++) sum -= log(fit->factor[a * fit->arms + a]);
  return sum;
}

/* Sets each spread to its mean square over all the choices, weighted by how well they fit. */
static void weigh_spreads(struct fit *fit) {
  double best = -INFINITY, total = 0, squares[3] = {0};
  size_t crews = G_N_ELEMENTS(crew_spreads), segments = G_N_ELEMENTS(segment_spreads);
  for (size_t choice = 0; choice < crews * segments * G_N_ELEMENTS(misfits); choice++) {
    double chosen[3] = {crew_spreads[choice % crews], segment_spreads[choice / crews % segments],
                        misfits[choice / crews / segments]};
    fit->spreads[FEATURE_CREW] = chosen[0];
    fit->spreads[FEATURE_SEGMENT] = chosen[1];
    fit->misfit = chosen[2];
    double likelihood = log_likelihood(fit), higher = MAX(best, likelihood);
    if (!isfinite(likelihood)) continue;
    double fade = exp(best - higher), weight = exp(likelihood - higher);
    total = total * fade + weight;
    for (int i = 0; i < 3; i++) squares[i] = squares[i] * fade + weight * square(chosen[i]);
    best = higher;
  }
  if (total > 0) {
    fit->spreads[FEATURE_CREW] = sqrt(squares[0] / total);
    fit->spreads[FEATURE_SEGMENT] = sqrt(squares[1] / total);
    fit->misfit = sqrt(squares[2] / total);
  }
  factorise(fit);
}

/* The code that most clearly disagrees with the rest of its group, or NO_INDEX. Code whose own arms
 * are left out could take the blame for all that was tested with it. */
static uint32_t find_split(const struct fit *fit) {
  g_autofree double *residuals = g_memdup2(fit->effects, fit->arms * sizeof(double));
  g_autofree double *column = g_new0(double, fit->arms);
  whiten(fit, residuals);
  uint32_t best = NO_INDEX;
  double clearest = SURE_DEVIATIONS;
  for (uint32_t feature = 0; feature < fit->features; feature++) {
    if (level_of(fit, feature) != FEATURE_CODE || fit->split[feature] || fit->left_out[feature])
      continue;
    for (uint32_t a = 0; a < fit->arms; a++) column[a] = shares_of(fit, a)[feature];
    double squares = whiten(fit, column), product = 0;
    for (uint32_t a = 0; a < fit->arms; a++) product += column[a] * residuals[a];
    if (!(fabs(product) > clearest * sqrt(squares))) continue;
    clearest = fabs(product) / sqrt(squares);
    best = feature;
  }
  return best;
}

/* Several parts may each be too near their group to be split from it, and yet not all be alike. */
static void weigh_mixing(struct fit *fit) {
  for (uint32_t feature = 0; feature < fit->features; feature++)
    if (fit->has_arms[feature] && !fit->split[feature]) add_to_gram(fit, feature, fit->tested_gram);
  double alike = log_likelihood(fit);
  fit->tested_spread = MIXED_SPREAD;
  double odds_against = exp(alike - log_likelihood(fit)) / MIXED_ODDS;
  fit->tested_spread = isfinite(odds_against) ? MIXED_SPREAD / sqrt(1 + odds_against) : 0;
  factorise(fit);
}

static double spread_of(const struct fit *fit, uint32_t feature) {
  bool counts = level_of(fit, feature) != FEATURE_CODE || fit->split[feature];
  return counts ? fit->spreads[level_of(fit, feature)]
                : fit->has_arms[feature] * fit->tested_spread;
}

/* Moves `terms` to what they most likely are, if the arms measured `values`. */
static void correct_terms(const struct fit *fit, double *values, double *terms) {
  for (uint32_t a = 0; a < fit->arms; a++)
    for (uint32_t f = 0; f < fit->features; f++) values[a] -= shares_of(fit, a)[f] * terms[f];
  solve(fit, values);
  g_autofree double *pulls = g_new0(double, fit->features);
  for (uint32_t a = 0; a < fit->arms; a++)
    for (uint32_t f = 0; f < fit->features; f++) pulls[f] += shares_of(fit, a)[f] * values[a];
  for (uint32_t f = 0; f < fit->features; f++) terms[f] += square(spread_of(fit, f)) * pulls[f];
}

static void sum_terms(const struct tests *tests, const double *terms, double *cells) {
  for (guint i = 0; i < tests->cells->len; i++) {
    const struct cell *cell = AT(tests->cells, cell, i);
    cells[i] = (cell->parent == NO_INDEX ? 0 : cells[cell->parent]) +
               (cell->feature == NO_INDEX ? 0 : terms[cell->feature]);
  }
}

/* Each draw makes terms up, and sees how far the fit would miss them with that draw's errors. So a
 * term that no arm measures stays as uncertain as its level is spread. */
static void draw_cells(const struct fit *fit, const struct arm *const *arms, double scale,
                       struct uncertain *cells) {
  g_autofree double *values = g_memdup2(fit->effects, fit->arms * sizeof(double));
  g_autofree double *terms = g_new0(double, fit->features);
  g_autofree double *sums = g_new0(double, fit->tests->cells->len);
  correct_terms(fit, values, terms);
  sum_terms(fit->tests, terms, sums);
  for (guint i = 0; i < fit->tests->cells->len; i++) cells[i].value = scale * sums[i];
  for (int draw = 0; draw < DRAWS; draw++) {
    for (uint32_t a = 0; a < fit->arms; a++)
      values[a] = arms[a]->effect.errors[draw] / scale +
                  fit->misfit * draw_sign(chance_source(CHANCE_MISFIT, a), draw);
    for (uint32_t f = 0; f < fit->features; f++)
      terms[f] = spread_of(fit, f) * draw_sign(chance_source(CHANCE_FEATURE, f), draw);
    correct_terms(fit, values, terms);
    sum_terms(fit->tests, terms, sums);
    for (guint i = 0; i < fit->tests->cells->len; i++)
      cells[i].errors[draw] = (float)(scale * sums[i]);
  }
}

void criticality_fit(const struct windows *windows, const GArray *arms, double scale,
                     struct uncertain *cells, bool *split) {
  const struct tests *tests = windows->tests;
  size_t count = arms->len, pairs = count * count, features = tests->features->len;
  g_autofree double *room =
      g_new0(double, count *(features + 2) + (FEATURE_LEVELS + 2) * pairs + 1);
  g_autofree const struct arm **chosen = g_new0(const struct arm *, count + 1);
  g_autofree bool *left_out = g_new0(bool, features + 1);
  for (guint i = 0; i < tests->all->len; i++)
    if (AT(tests->all, tested, i)->feature != NO_INDEX)
      left_out[AT(tests->all, tested, i)->feature] = true;
  struct fit fit = {tests, arms->len, tests->features->len, room, .split = split, left_out};
  fit.effects = room + count * features;
  fit.variances = fit.effects + count;
  fit.factor = fit.variances + count;
  for (int level = 0; level < FEATURE_LEVELS; level++)
    fit.grams[level] = fit.factor + (level + 1) * pairs;
  fit.tested_gram = fit.factor + (FEATURE_LEVELS + 1) * pairs;
  g_autofree bool *has_arms = fit.has_arms = g_new0(bool, features + 1);
  fit.spreads[FEATURE_ALL] = fit.spreads[FEATURE_CODE] = FREE_SPREAD;
  for (uint32_t a = 0; a < count; a++) {
    chosen[a] = AT(windows->arms, arm, INDEX_AT(arms, a));
    const struct tested *tested = AT(tests->all, tested, chosen[a]->tested);
    fill_shares(windows, tested, shares_of(&fit, a));
    if (tested->feature != NO_INDEX) left_out[tested->feature] = false;
    if (tested->feature != NO_INDEX) has_arms[tested->feature] = true;
    fit.effects[a] = chosen[a]->effect.value / scale;
    fit.variances[a] = square(uncertain_deviation(&chosen[a]->effect) / scale);
    /* A rare path can set a percentile far beyond its time. */
    if (square(fit.effects[a]) > square(SURE_DEVIATIONS) * fit.variances[a])
      fit.spreads[FEATURE_CODE] = MAX(fit.spreads[FEATURE_CODE], fabs(fit.effects[a]));
  }
  memset(split, 0, features * sizeof *split);
  for (uint32_t feature = 0; feature < features; feature++)
    if (level_of(&fit, feature) != FEATURE_CODE)
      add_to_gram(&fit, feature, fit.grams[level_of(&fit, feature)]);
  weigh_spreads(&fit);
  for (uint32_t splits = 0, feature = 0;
       splits < MOST_SPLITS && (feature = find_split(&fit)) != NO_INDEX; splits++) {
    split[feature] = true;
    add_to_gram(&fit, feature, fit.grams[FEATURE_CODE]);
    weigh_spreads(&fit);
  }
  weigh_mixing(&fit);
  draw_cells(&fit, chosen, scale, cells);
}
