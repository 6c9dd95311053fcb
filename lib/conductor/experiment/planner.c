#include "conductor/experiment/planner.h"

#define FREE_SLOWDOWN (5 * MILLISECOND)
#define LONGEST_SETTLING (70 * MILLISECOND)
/* An experiment that costs the program less than this share of its time fits any budget. */
#define FREE_COST 0.015
/* Checks are half of the experiments until there are enough, and then one in this many. */
enum { FIRST_CHECKS = 2 * FEWEST_WINDOWS, MOST_CHECKS = 4 * FIRST_CHECKS, CHECK_TURN = 24 };

struct record {
  double windows;
  double cost; /* the mean share that the program lost */
  uint32_t costed, flaws;
};

void planner_init(struct planner *planner, double budget, bool guided, bool checks, uint32_t seed) {
  *planner =
      (struct planner){.budget = budget,
                       .guided = guided,
                       .checks = checks,
                       .candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
                       .records = g_ptr_array_new(),
                       .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .random = g_rand_new_with_seed(seed),
                       .since_baseline = UINT32_MAX};
}

void planner_finish(struct planner *planner) {
  g_array_unref(planner->candidates);
  g_ptr_array_unref(planner->records);
  g_hash_table_unref(planner->by_key);
  g_rand_free(planner->random);
}

void planner_set_candidates(struct planner *planner, GArray *candidates) {
  g_array_unref(planner->candidates);
  planner->candidates = candidates;
  g_ptr_array_set_size(planner->records, 0);
  for (guint i = 0; i < candidates->len; i++) {
    const struct candidate *candidate = AT(candidates, candidate, i);
    g_autofree char *code = plan_key(candidate->target, &candidate->group);
    g_autofree char *key = g_strdup_printf("%u %u %s", planner->slows, candidate->speedup, code);
    struct record *record = g_hash_table_lookup(planner->by_key, key);
    if (!record)
      g_hash_table_insert(planner->by_key, g_steal_pointer(&key),
                          record = g_new0(struct record, 1));
    g_ptr_array_add(planner->records, record);
  }
}

void planner_turn_to_slowdowns(struct planner *planner) {
  planner->slows = true;
  planner->checks = planner->settled = false;
  planner_set_candidates(planner, g_array_new(FALSE, FALSE, sizeof(struct candidate)));
}

static bool over_budget(const struct planner *planner, const struct situation *situation) {
  double bare_ns = (double)(situation->elapsed_ns - situation->slowdown_ns);
  return planner->budget > 0 &&
         (double)(situation->slowdown_ns - FREE_SLOWDOWN) > 0.9 * planner->budget * bare_ns;
}

static uint32_t choose(struct planner *planner, bool only_free) {
  uint32_t best = NO_INDEX;
  double best_worth = 0;
  for (guint i = 0; i < planner->candidates->len; i++) {
    const struct candidate *candidate = AT(planner->candidates, candidate, i);
    const struct record *record = planner->records->pdata[i];
    double cost = (candidate->cost + record->cost * record->costed) / (1 + record->costed);
    /* The first slowdown voids all the speedups before it, so it must give every line a figure. */
    if (planner->slows && candidate->group.level == LEVEL_ALL && !record->windows)
      return only_free ? NO_INDEX : i;
    if (only_free && cost > FREE_COST) continue;
    /* One or two windows say little, since a disturbed one cannot be told from the truth. */
    double windows = record->windows < FEWEST_WINDOWS ? 1 + record->windows / 2 : record->windows;
    /* Chance keeps the order of experiments out of step with the program's phases. */
    double worth = candidate->stake / windows * g_rand_double_range(planner->random, 0.8, 1);
    if (planner->budget > 0) worth /= sqrt(MAX(cost, planner->budget));
    if (worth <= best_worth) continue;
    best = i;
    best_worth = worth;
  }
  return best;
}

/* Short windows give a first answer soon, and follow the machine's drift. Long ones outlast the
 * queues of a pipeline, so windows grow as the run goes on. */
static void time_plan(struct planner *planner, const struct situation *situation, bool is_strong,
                      struct plan *plan) {
  duration_ns elapsed_ns = situation->elapsed_ns, usual_ns = USUAL_WINDOW << situation->crowded;
  duration_ns window_ns =
      ns_min(elapsed_ns / WINDOWS_PER_RUN << (planner->guided + situation->crowded),
             ns_max(usual_ns, elapsed_ns / WINDOWS_PER_RUN / 8));
  if (situation->launch_ns) window_ns = ns_min(window_ns, situation->launch_ns / 8);
  window_ns = ns_clamp(window_ns, SHORTEST_WINDOW, LONGEST_WINDOW);
  bool queues_shift = is_strong || planner->after_strong;
  plan->settle_ns = ns_min(queues_shift ? window_ns * 2 / 3 : window_ns / 5, LONGEST_SETTLING);
  plan->window_ns =
      (duration_ns)((double)window_ns * g_rand_double_range(planner->random, 0.85, 1.15));
  planner->after_strong = is_strong;
}

static bool check_is_due(const struct planner *planner) {
  uint32_t enough = planner->check_unclear ? MOST_CHECKS : FIRST_CHECKS;
  return planner->checks && planner->candidates->len &&
         planner->experiments % (planner->checked < enough ? 2 : CHECK_TURN) == 1;
}

struct plan planner_next(struct planner *planner, const struct situation *situation) {
  struct plan plan = {NO_INDEX, .group = group_of_level(LEVEL_CHECK), .slows = planner->slows};
  bool is_strong = false, tight = over_budget(planner, situation);
  /* Two experiments can share the baselines on either side, unless a queue carries one into the
   * other. */
  bool baseline_due = planner->since_baseline >= (planner->guided || planner->after_strong ? 1 : 2);
  planner->last = NULL;
  uint32_t chosen = NO_INDEX;
  if (!baseline_due && !tight && check_is_due(planner)) {
    plan.speedup = GENTLE_SPEEDUP;
    plan.slows = planner->checked++ % 2;
  } else if (!baseline_due && (chosen = choose(planner, tight)) != NO_INDEX) {
    const struct candidate *candidate = AT(planner->candidates, candidate, chosen);
    plan = (struct plan){candidate->target, candidate->speedup, .group = candidate->group,
                         .slows = planner->slows};
    is_strong = candidate->is_strong;
    planner->last = planner->records->pdata[chosen];
    planner->last->windows++;
  }
  planner->experiments += plan.speedup > 0;
  planner->since_baseline = plan.speedup ? planner->since_baseline + 1 : 0;
  time_plan(planner, situation, is_strong, &plan);
  return plan;
}

void planner_pass_over(struct planner *planner) {
  planner->since_baseline -= planner->since_baseline > 0;
  planner->after_strong = false;
}

void planner_note_flaw(struct planner *planner) {
  /* Where every window has a flaw, other code must still get its turn. */
  if (planner->last && planner->last->flaws++ < FEWEST_WINDOWS) planner->last->windows--;
}

void planner_note_cost(struct planner *planner, double lost_share) {
  struct record *record = planner->last;
  if (record) record->cost += (lost_share - record->cost) / ++record->costed;
}
