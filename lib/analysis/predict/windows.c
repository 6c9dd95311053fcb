#include "analysis/predict/windows.h"

#include "common/numbering.h"

double window_work_ns(const struct windows *windows, const struct window *window,
                      const bool *kinds) {
  if (!window->worked_ns) return -1;
  const uint32_t *numbers = windows->tests->contexts->numbers[window->run].kinds;
  double work_ns = 0;
  for (guint i = 0; i < MIN(window->worked_ns->len, MOST_THREAD_KINDS); i++)
    if (kinds[numbers[i]]) work_ns += (double)g_array_index(window->worked_ns, duration_ns, i);
  return work_ns;
}

static uint32_t find_point(const struct run *run, const struct point *point) {
  for (uint32_t i = 0; i < run->points->len; i++) {
    const struct point *own = RUN_AT(run, points, point, i);
    if (own->kind == point->kind && own->is_work == point->is_work &&
        !strcmp(own->name, point->name))
      return i;
  }
  return NO_INDEX;
}

static const struct measurement *
find_measurement(const struct run *run, const struct experiment *experiment, uint32_t point) {
  for (uint32_t i = 0; i < experiment->measurement_count; i++) {
    const struct measurement *measurement =
        RUN_AT(run, measurements, measurement, experiment->first_measurement + i);
    if (measurement->point == point && measurement->visits > 0 && measurement->wall_ns > 0)
      return measurement;
  }
  return NULL;
}

/* A flawed slowdown gives no figures, so it must not void those before it. */
static bool ends_on_slowdowns(const struct run *run, uint32_t flaws) {
  for (guint i = run->experiments->len; i--;) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    if (experiment->doubts & flaws) continue;
    if (experiment->speedup && !experiment_is_check(run, experiment)) return experiment->slows;
  }
  return false;
}

struct gathering {
  struct windows *windows;
  const struct point *point;
  GHashTable *arms;
  bool *job_kinds;
};

static uint32_t find_arm(struct gathering *gathering, struct arm arm) {
  GArray *arms = gathering->windows->arms;
  uint32_t manner = arm.speedup << 3 | arm.slows << 2 | arm.is_check << 1 | arm.is_dropped;
  uint32_t index = pairs_number(gathering->arms, arm.tested, manner, arms->len);
  if (index < arms->len) return index;
  arm.windows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_array_append_val(arms, arm);
  return index;
}

/* Sets the window's arm. False if the experiment changed code that no sample saw. */
static bool sort_window(struct gathering *gathering, uint32_t run_index, bool run_slows,
                        const struct experiment *experiment, struct window *window) {
  struct windows *windows = gathering->windows;
  const struct run *run = windows->tests->contexts->runs->pdata[run_index];
  window->arm = NO_INDEX;
  if (!experiment->speedup || (experiment->target == NO_INDEX && !experiment->group_number))
    return window->cost_ns > 0;
  uint32_t tested = tests_of_experiment(windows->tests, run_index, experiment);
  if (tested == NO_INDEX) return false;
  bool is_check = experiment_is_check(run, experiment);
  bool is_dropped = !is_check && experiment->slows != run_slows;
  window->arm = find_arm(gathering, (struct arm){tested, experiment->speedup, experiment->slows,
                                                 is_check, is_dropped});
  if (experiment->slows) window->credit_ns = -window->credit_ns;
  windows->slows |= run_slows;
  windows->grouped |= !is_dropped && experiment->group_number &&
                      RUN_AT(run, groups, group, experiment->group_number - 1)->level == LEVEL_ALL;
  return true;
}

static void add_window(struct windows *windows, const struct window *window, uint32_t doubts) {
  g_array_append_vals(windows->all, window, 1);
  windows->baselines += window->arm == NO_INDEX;
  windows->loaded_baselines += window->arm == NO_INDEX && doubts & DOUBT_LOAD;
  if (window->arm == NO_INDEX) return;
  struct arm *arm = AT(windows->arms, arm, window->arm);
  g_array_append_vals(arm->windows, &(uint32_t){windows->all->len - 1}, 1);
  arm->wall_ns += window->wall_ns;
  for (size_t bit = 0; bit < G_N_ELEMENTS(arm->doubted_ns); bit++) {
    if (doubts >> bit & 1) arm->doubted_ns[bit] += window->wall_ns;
    arm->doubts &= ~(1U << bit);
    if (arm->doubted_ns[bit] > arm->wall_ns / 3) arm->doubts |= 1U << bit;
  }
}

/* On a machine that stalls all the time, stalled windows are all there is, and the fit must bear
 * them. */
static uint32_t flaws_of(const struct run *run) {
  guint stalled = 0;
  for (guint i = 0; i < run->experiments->len; i++)
    stalled += !!(RUN_AT(run, experiments, experiment, i)->doubts & FLAW_STALLED);
  return FLAW_LOST_SAMPLES | FLAW_PAUSES_OFF |
         (2 * stalled < run->experiments->len ? FLAW_STALLED : 0);
}

static struct window window_of(const struct measurement *measurement, uint32_t run) {
  return (struct window){NO_INDEX,
                         run,
                         (double)measurement->visits,
                         (double)measurement->cost_ns,
                         (double)measurement->wall_ns,
                         (double)MAX(measurement->credit_ns, 0),
                         measurement->worked_ns,
                         measurement->latencies,
                         measurement->cycles};
}

/* Among windows of whole cycles, the few others measured no whole period: they are mostly of the
 * program's start. */
static bool runs_in_cycles(const struct run *run, uint32_t point) {
  guint windows = 0, others = 0;
  for (guint i = 0; i < run->measurements->len; i++) {
    const struct measurement *measurement = RUN_AT(run, measurements, measurement, i);
    windows += measurement->point == point;
    others += measurement->point == point && !measurement->cycles;
  }
  return 10 * others < windows;
}

static void add_run(struct gathering *gathering, uint32_t run_index, uint32_t point) {
  struct windows *windows = gathering->windows;
  const struct run *run = windows->tests->contexts->runs->pdata[run_index];
  uint32_t flaws = flaws_of(run);
  bool run_slows = ends_on_slowdowns(run, flaws), in_cycles = runs_in_cycles(run, point);
  for (guint i = 0; i < run->experiments->len; i++) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    const struct measurement *measurement = find_measurement(run, experiment, point);
    if (!measurement || (in_cycles && !measurement->cycles)) continue;
    windows->flawed += !!(experiment->doubts & flaws);
    if (experiment->doubts & flaws) continue;
    struct window window = window_of(measurement, run_index);
    if (windows->is_work && window.worked_ns)
      window.visits = window_work_ns(windows, &window, gathering->job_kinds) / MICROSECOND;
    if (window.visits > 0 && sort_window(gathering, run_index, run_slows, experiment, &window))
      add_window(windows, &window, experiment->doubts);
  }
}

/* What all the ranks of a job saw in one slot. */
struct slot {
  struct window window;
  const struct experiment *experiment;
  uint32_t run, measured, doubts;
  uint32_t ranks, lossy; /* those that lost samples */
  int64_t number;
  double credit_ns;
  bool flawed;
};

static int compare_slots(gconstpointer first, gconstpointer second) {
  const struct slot *a = first, *b = second;
  return (a->number > b->number) - (a->number < b->number);
}

static void add_to_slots(struct gathering *gathering, uint32_t run_index, GArray *slots,
                         GHashTable *known) {
  const struct run *run = gathering->windows->tests->contexts->runs->pdata[run_index];
  uint32_t point = find_point(run, gathering->point);
  for (guint i = 0; i < run->experiments->len; i++) {
    const struct experiment *experiment = RUN_AT(run, experiments, experiment, i);
    uint32_t index = pairs_number(known, 1, (uint32_t)experiment->slot, slots->len);
    if (index == slots->len)
      g_array_append_vals(
          slots,
          &(struct slot){.experiment = experiment, .run = run_index, .number = experiment->slot},
          1);
    struct slot *slot = AT(slots, slot, index);
    const struct measurement *measurement = find_measurement(run, experiment, point);
    slot->credit_ns += (double)MAX(experiment->credit_ns, 0);
    slot->doubts |= experiment->doubts;
    slot->flawed |= experiment->doubts & FLAW_PAUSES_OFF;
    slot->ranks++;
    slot->lossy += !!(experiment->doubts & FLAW_LOST_SAMPLES);
    if (!measurement) continue;
    slot->measured++;
    slot->window.visits += (double)measurement->visits;
    slot->window.cost_ns += (double)measurement->cost_ns;
    slot->window.wall_ns += (double)measurement->wall_ns;
  }
}

/* The ranks that visit the point and ran beside this one: a job's name may serve many launches. */
static uint32_t count_visitors(const struct gathering *gathering, const struct run *rank) {
  const GPtrArray *runs = gathering->windows->tests->contexts->runs;
  uint32_t visitors = 0;
  for (guint r = 0; r < runs->len; r++) {
    const struct run *run = runs->pdata[r];
    double later_ns = (double)run->started_unix_ns - (double)rank->started_unix_ns;
    visitors += later_ns <= (double)rank->totals.wall_ns &&
                -later_ns <= (double)run->totals.wall_ns && !strcmp(run->job, rank->job) &&
                find_point(run, gathering->point) != NO_INDEX;
  }
  return MAX(visitors, 1);
}

/* The ranks of a job made one experiment in each slot, so their windows are one. */
static void add_job(struct gathering *gathering, uint32_t first_run) {
  struct windows *windows = gathering->windows;
  const GPtrArray *runs = windows->tests->contexts->runs;
  const char *job = ((const struct run *)runs->pdata[first_run])->job;
  g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
  g_autoptr(GHashTable) known = pairs_new();
  for (guint r = 0; r < runs->len; r++)
    if (!strcmp(((const struct run *)runs->pdata[r])->job, job))
      add_to_slots(gathering, r, slots, known);
  g_array_sort(slots, compare_slots);
  for (guint i = 0; i < slots->len; i++) {
    struct slot *slot = AT(slots, slot, i);
    /* Among many ranks, a few are always losing samples. */
    slot->flawed |= 10 * slot->lossy >= slot->ranks;
    windows->flawed += slot->flawed;
    if (!slot->measured || slot->flawed) continue;
    uint32_t visitors = count_visitors(gathering, runs->pdata[slot->run]);
    slot->window.run = first_run;
    slot->window.credit_ns = slot->credit_ns * slot->window.wall_ns / visitors / JOB_SLOT;
    if (sort_window(gathering, slot->run, true, slot->experiment, &slot->window))
      add_window(windows, &slot->window, slot->doubts);
  }
}

static void clear_arm(void *arm) { g_array_unref(((struct arm *)arm)->windows); }

void windows_init(struct windows *windows, const struct tests *tests, const struct point *point) {
  const struct contexts *contexts = tests->contexts;
  *windows =
      (struct windows){tests, g_array_new(FALSE, FALSE, sizeof(struct window)),
                       g_array_new(FALSE, FALSE, sizeof(struct arm)), .is_work = point->is_work};
  g_array_set_clear_func(windows->arms, clear_arm);
  g_autoptr(GHashTable) arms = pairs_new(), jobs = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree bool *job_kinds = g_new0(bool, contexts->kinds->len + 1);
  for (guint i = 0; i < contexts->kinds->len; i++)
    job_kinds[i] = AT(contexts->kinds, pooled_kind, i)->is_job;
  struct gathering gathering = {windows, point, arms, job_kinds};
  for (guint r = 0; r < contexts->runs->len; r++) {
    const struct run *run = contexts->runs->pdata[r];
    uint32_t index = find_point(run, point);
    if (index == NO_INDEX) continue;
    double visits = (double)RUN_AT(run, points, point, index)->visits;
    *(run_has_contexts(run) ? &windows->visits : &windows->old_visits) += visits;
    if (run_has_contexts(run)) windows->run_wall_ns += (double)run->totals.wall_ns;
    windows->imported |= run->origin == ORIGIN_COZ;
    if (!*run->job)
      add_run(&gathering, r, index);
    else if (g_hash_table_add(jobs, (void *)run->job))
      add_job(&gathering, r);
  }
}

void windows_finish(struct windows *windows) {
  g_array_unref(windows->all);
  g_array_unref(windows->arms);
}
