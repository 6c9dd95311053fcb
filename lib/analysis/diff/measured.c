#include "analysis/diff/measured.h"

#include "analysis/predict/gain.h"
#include "analysis/statistics.h"

/* Each run is cut into this many stretches of equal progress. A median over their changes bears two
 * borders between phases of the program. */
enum { STRETCHES = 7, FEWEST_FREEDOM = 3 };
/* A longer time with no window is a pause in the load. */
#define LONGEST_GAP SECOND
/* The point must be active for this share of a launch, for the launch's length to measure it. */
#define MOSTLY_ACTIVE 0.8
#define SAME_WORK 0.002
/* A shared machine can be faster or slower by this factor from one run to the next. */
#define MOST_DRIFT 1.5

/* One run. Its windows have their experiments undone. */
struct tally {
  const struct run *run;
  double cost_ns, visits, wall_ns; /* in its windows */
  double all_visits, active_ns;    /* in the whole run */
};

struct side_tallies {
  GArray *runs; /* of struct tally, with windows */
  double stretch_ns[STRETCHES], stretch_visits[STRETCHES];
};

/* The cost that each arm saved for each unit of credit. One arm's few windows say that only
 * roughly, so the model that all the arms agree on is used, unless the arm clearly differs from it.
 */
static double *effects_of_arms(const struct model *model) {
  const GArray *arms = model->windows.arms;
  double *effects = g_new0(double, arms->len + 1);
  struct calculator *calculator = calculator_new(model);
  for (guint i = 0; i < arms->len; i++) {
    const struct arm *arm = AT(arms, arm, i);
    effects[i] = arm->effect.value;
    if (!model->windows.grouped || arm->is_dropped) continue;
    struct gain gain = calculator_gain(
        calculator, AT(model->tests->all, tested, arm->tested)->cover, arm->speedup / 100.0);
    double modelled = (arm->slows ? gain.straight : gain.saved.value) / gain.removed;
    if (fabs(modelled - effects[i]) < SURE_DEVIATIONS * uncertain_deviation(&arm->effect))
      effects[i] = modelled;
  }
  calculator_free(calculator);
  return effects;
}

static void tally_whole_run(struct tally *tally, const struct point_prediction *point) {
  const struct run *run = tally->run;
  duration_ns end_ns = INT64_MIN / 2;
  for (guint i = 0; i < run->experiments->len; i++) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    for (uint32_t j = 0; j < experiment->measurement_count; j++) {
      const struct measurement *window =
          RUN_AT(run, measurements, measurement, experiment->first_measurement + j);
      const struct point *own = RUN_AT(run, points, point, window->point);
      if (own->kind != point->kind || strcmp(own->name, point->name) != 0 || !window->visits)
        continue;
      duration_ns gap_ns = experiment->start_ns - end_ns;
      tally->active_ns += (double)window->wall_ns + (double)(gap_ns < LONGEST_GAP ? gap_ns : 0);
      tally->all_visits = (double)own->visits;
      end_ns = experiment->start_ns + window->wall_ns;
    }
  }
}

static struct side_tallies tally_side(const struct point_prediction *point, bool is_percentile) {
  const struct windows *windows = &point->model->windows;
  const GPtrArray *runs = windows->tests->contexts->runs;
  struct side_tallies side = {g_array_new(FALSE, FALSE, sizeof(struct tally))};
  g_autofree struct tally *tallies = g_new0(struct tally, runs->len);
  g_autofree double *passed = g_new0(double, runs->len);
  g_autofree double *effects = effects_of_arms(point->model);
  for (int round = 0; round < 2; round++)
    for (guint i = 0; i < windows->all->len; i++) {
      const struct window *window = AT(windows->all, window, i);
      struct tally *tally = &tallies[window->run];
      if (window->arm != NO_INDEX && (is_percentile || windows->imported)) continue;
      double alone_ns = window->cost_ns +
                        (window->arm == NO_INDEX ? 0 : effects[window->arm] * window->credit_ns);
      if (!round) {
        tally->cost_ns += alone_ns;
        tally->visits += window->visits;
        tally->wall_ns += window->wall_ns;
        continue;
      }
      int stretch =
          MIN((int)(STRETCHES * (passed[window->run] + window->visits / 2) / tally->visits),
              STRETCHES - 1);
      side.stretch_ns[stretch] += alone_ns;
      side.stretch_visits[stretch] += window->visits;
      passed[window->run] += window->visits;
    }
  for (guint i = 0; i < runs->len; i++) {
    if (tallies[i].cost_ns <= 0) continue;
    tallies[i].run = runs->pdata[i];
    tally_whole_run(&tallies[i], point);
    g_array_append_val(side.runs, tallies[i]);
  }
  return side;
}

/* What a cost is worked out from. Each is nearer to the user's clock than the next, but needs more.
 */
enum ruler {
  BY_LAUNCH,      /* the length of a launch */
  BY_WHOLE_RUN,   /* the same, for each visit */
  BY_ACTIVE_TIME, /* all the visits, in the time from the first window to the last */
  BY_WINDOWS,
};

static double launches_of(const struct tally *tally) {
  return (double)MAX(tally->run->totals.launches, 1);
}

/* The windows leave gaps, in which a stall can hide, so the run's own totals are better. */
static enum ruler best_ruler(const struct tally *tally, const struct tally *other) {
  const struct run *run = tally->run;
  bool counts_agree = tally->visits <= tally->all_visits && 2 * tally->visits >= tally->all_visits;
  if (run->origin != ORIGIN_CAUSAL || *run->job || !counts_agree) return BY_WINDOWS;
  double work = tally->all_visits / launches_of(tally),
         other_work = other->all_visits / launches_of(other);
  bool is_batch = !run->totals.cut_launches && fabs(work - other_work) <= SAME_WORK * work &&
                  tally->active_ns >= MOSTLY_ACTIVE * (double)run->totals.wall_ns;
  if (is_batch) return BY_WHOLE_RUN;
  return run->totals.launches > 1 ? BY_WINDOWS : BY_ACTIVE_TIME;
}

static enum ruler common_ruler(const struct point_prediction *point,
                               const struct side_tallies sides[SIDES]) {
  if (point->is_work) return BY_LAUNCH;
  enum ruler ruler = point->kind == POINT_THROUGHPUT ? BY_WHOLE_RUN : BY_WINDOWS;
  for (enum side side = BEFORE; side < SIDES; side++)
    for (guint i = 0; i < sides[side].runs->len; i++)
      ruler =
          MAX(ruler, best_ruler(AT(sides[side].runs, tally, i), AT(sides[BEFORE].runs, tally, 0)));
  return ruler;
}

struct quotient {
  double time_ns, count;
};

static struct quotient cost_of(const struct tally *tally, enum ruler ruler) {
  double pace = tally->cost_ns / tally->wall_ns,
         alone_ns = pace * (double)tally->run->totals.wall_ns;
  if (ruler == BY_LAUNCH)
    return tally->run->totals.cut_launches || !tally->run->totals.finished
               ? (struct quotient){0}
               : (struct quotient){alone_ns, launches_of(tally)};
  if (ruler == BY_WHOLE_RUN) return (struct quotient){alone_ns, tally->all_visits};
  if (ruler == BY_ACTIVE_TIME) return (struct quotient){pace * tally->active_ns, tally->all_visits};
  return (struct quotient){tally->cost_ns, tally->visits};
}

/* A side's cost, and how the logarithms of its runs' costs scatter. */
struct scatter {
  double cost_ns, runs, squares;
};

static struct scatter scatter_of(const GArray *tallies, enum ruler ruler) {
  struct quotient sum = {0};
  double runs = 0, logarithms = 0, squares = 0;
  for (guint i = 0; i < tallies->len; i++) {
    struct quotient cost = cost_of(AT(tallies, tally, i), ruler);
    if (cost.time_ns <= 0 || cost.count <= 0) continue;
    sum = (struct quotient){sum.time_ns + cost.time_ns, sum.count + cost.count};
    runs++;
    logarithms += log(cost.time_ns / cost.count);
    squares += square(log(cost.time_ns / cost.count));
  }
  if (!runs) return (struct scatter){0};
  return (struct scatter){sum.time_ns / sum.count, runs,
                          MAX(squares - square(logarithms) / runs, 0)};
}

/* A machine's speed wanders about as much from one run to the next as from one stretch of a run to
 * the next, however long those are. Setting stretch against stretch cancels the program's phases.
 */
static double wander_of(const struct side_tallies sides[SIDES]) {
  double steps[STRETCHES], last = NAN;
  size_t count = 0;
  for (int i = 0; i < STRETCHES; i++) {
    double ratio = log(sides[AFTER].stretch_ns[i] / sides[AFTER].stretch_visits[i]) -
                   log(sides[BEFORE].stretch_ns[i] / sides[BEFORE].stretch_visits[i]);
    if (!isfinite(ratio)) continue;
    if (isfinite(last)) steps[count++] = square(ratio - last) / 2;
    last = ratio;
  }
  return count ? sqrt(quantile_of(steps, count, 0.5)) / QUARTILE_DEVIATIONS : 0;
}

/* If most functions changed alike, the machine may be what changed. */
static double drift_of(const struct point_prediction *const points[SIDES],
                       const struct side_tallies sides[SIDES]) {
  double divisors[SIDES] = {0};
  for (enum side side = BEFORE; side < SIDES; side++) {
    for (guint i = 0; i < sides[side].runs->len; i++)
      divisors[side] += launches_of(AT(sides[side].runs, tally, i));
    if (!points[side]->is_work) divisors[side] = (double)MAX(points[side]->visits, 1);
  }
  g_autoptr(GArray) tallies = own_times(points, divisors);
  return MIN(fabs(usual_shift(tallies)), log(MOST_DRIFT));
}

static void compare_tallies(struct measured *measured,
                            const struct point_prediction *const points[SIDES],
                            const struct side_tallies sides[SIDES], bool is_percentile) {
  enum ruler ruler = common_ruler(points[BEFORE], sides);
  struct scatter before = scatter_of(sides[BEFORE].runs, ruler),
                 after = scatter_of(sides[AFTER].runs, ruler);
  if (!is_percentile) *measured = (struct measured){{before.cost_ns, after.cost_ns}};
  if (!before.runs || !after.runs) return;
  double freedom = before.runs + after.runs - 2, of_means = sqrt(1 / before.runs + 1 / after.runs);
  double between = sqrt((before.squares + after.squares) / MAX(freedom, 1)) * of_means;
  double within =
      NORMAL_95 * (ruler == BY_LAUNCH ? ASSUMED_LAUNCH_NOISE * of_means : wander_of(sides));
  for (enum side side = BEFORE; side < SIDES; side++)
    within = hypot(within, points[side]->baseline_error_ns / points[side]->baseline_ns);
  measured->is_between_runs = freedom >= FEWEST_FREEDOM;
  measured->drift = measured->is_between_runs ? 0 : drift_of(points, sides);
  measured->spread = measured->is_between_runs ? student_95(freedom) * between
                                               : MAX(within + measured->drift, NORMAL_95 * between);
}

struct measured measure_sides(const struct point_prediction *const points[SIDES],
                              bool is_percentile) {
  struct measured measured = {0};
  for (enum side side = BEFORE; side < SIDES; side++)
    if (points[side] && !points[side]->is_work) measured.costs_ns[side] = points[side]->baseline_ns;
  if (!points[BEFORE] || !points[AFTER]) return measured;
  struct side_tallies sides[SIDES] = {tally_side(points[BEFORE], is_percentile),
                                      tally_side(points[AFTER], is_percentile)};
  if (sides[BEFORE].runs->len && sides[AFTER].runs->len)
    compare_tallies(&measured, points, sides, is_percentile);
  else
    measured.spread = INFINITY;
  for (enum side side = BEFORE; side < SIDES; side++) g_array_unref(sides[side].runs);
  return measured;
}
