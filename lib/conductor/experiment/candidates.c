#include "conductor/experiment/candidates.h"

#include "analysis/statistics.h"
#include "common/function_name.h"
#include "common/numbering.h"
#include "conductor/record/targets.h"

/* A part that is nearly all of its group would only measure the group again. */
#define WHOLE_SHARE 0.88
/* Parts of a group are less likely to disagree, the further down the tree they are. */
#define SEGMENT_ODDS 0.8
#define FUNCTION_ODDS 0.5
/* One of the best lines keeps this much of its stake even if noise drowns its effect. */
#define DROWNED_STAKE 0.4
/* A line that few requests run can set their tail, far beyond its share of the time. */
enum { TAIL_LEVERAGE = 10, TAIL_LINES = 12 };

/* Some sampled time, with sums over it of the criticality and of how far its parts could disagree.
 */
struct part {
  double time_ns, critical_ns, mixed_ns;
  uint32_t segment; /* if it is all in one; else 0 */
  bool bends;       /* some of it is known to hand the pace on */
};

struct survey {
  const struct contexts *contexts;
  const struct point_prediction *point; /* the best measured, or NULL */
  struct run *run;
  const struct run_numbers *numbers;
  const struct run_options *options;
  bool slows, has_flows;
  double wall_ns;
  double noise;       /* of a window, as a share of its cost */
  struct part *parts; /* for each context */
  struct part all;
  GArray *list;
};

static void add_part(struct part *sum, const struct part *part) {
  if (part->time_ns > 0)
    sum->segment = sum->time_ns <= 0 || sum->segment == part->segment ? part->segment : 0;
  sum->bends |= part->bends;
  sum->time_ns += part->time_ns;
  sum->critical_ns += part->critical_ns;
  sum->mixed_ns += part->mixed_ns;
}

static struct part part_of(const struct survey *survey, uint32_t context) {
  double time_ns = AT(survey->contexts->all, context, context)->time_ns;
  const struct model *model = survey->point ? survey->point->model : NULL;
  uint32_t cell = model ? model->tests->cell_of[context] : 0;
  uint32_t segment = AT(survey->contexts->all, context, context)->segment;
  if (!model || !model->known[cell]) return (struct part){time_ns, 0, time_ns / 2, segment};
  double critical = CLAMP(model->cells[cell].value / model->scale, 0, 1);
  double mixed =
      sqrt(critical * (1 - critical)) + uncertain_deviation(&model->cells[cell]) / model->scale;
  /* A latency has no bound that would show that all of a group is critical. */
  bool bounded = model->is_throughput && !survey->has_flows;
  return (struct part){time_ns, critical * time_ns,
                       time_ns * CLAMP(mixed, bounded ? 0.05 : 0.3, 0.5), segment,
                       model->limits_of[context] != 0};
}

static double share_of(const struct survey *survey, const struct part *part) {
  return part->time_ns / survey->wall_ns;
}

static void offer(struct survey *survey, uint32_t target, struct group group,
                  const struct part *part, uint32_t speedup, double stake) {
  double reach = speedup / 100.0 * MIN(share_of(survey, part), 1);
  double gain = speedup / 100.0 * MIN(part->critical_ns / survey->wall_ns, 1);
  struct candidate candidate = {target,
                                group,
                                speedup,
                                stake,
                                survey->slows ? gain : reach - gain,
                                !survey->slows && reach > GENTLE_REACH};
  g_array_append_val(survey->list, candidate);
}

/* The points at stake if the part's criticality were off by as much as it could be. */
static double stake_of(const struct survey *survey, const struct part *part) {
  return IMPACT_SPEEDUP * MIN(share_of(survey, part), 1) * part->mixed_ns / MAX(part->time_ns, 1);
}

/* From 0 to 1: how far a few windows would tell whether the part is critical, through the noise. */
static double signal_share(const struct survey *survey, const struct part *part, uint32_t speedup) {
  double signal = square(speedup / 100.0 * MIN(share_of(survey, part), 1) / 2) * FEWEST_WINDOWS;
  return signal / (signal + square(survey->noise));
}

/* That, against the clearest experiment there is. However great the noise, some groups must be
 * tested, since every figure rests on them. */
static double clarity_of(const struct survey *survey, const struct part *part, uint32_t speedup) {
  double clearest = signal_share(survey, &survey->all, IMPACT_SPEEDUP);
  return clearest > 0 ? signal_share(survey, part, speedup) / clearest : 0;
}

/* A gentle speedup keeps clear of bends, but in a noisy program only a strong one is exact. */
static void offer_group(struct survey *survey, struct group group, const struct part *part,
                        double stake) {
  bool is_small = share_of(survey, part) * IMPACT_SPEEDUP / 100 < GENTLE_REACH / 2;
  /* A function may prove to be slack, whatever bend its group has. */
  bool would_bend = part->bends && group.level != LEVEL_FUNCTION;
  bool is_noisy = !survey->slows && !would_bend && survey->noise > NOISY_WINDOW;
  stake *= clarity_of(survey, part, is_small || is_noisy ? IMPACT_SPEEDUP : GENTLE_SPEEDUP);
  if (is_small || is_noisy) offer(survey, NO_INDEX, group, part, IMPACT_SPEEDUP, stake);
  if (!is_small) offer(survey, NO_INDEX, group, part, GENTLE_SPEEDUP, is_noisy ? stake / 3 : stake);
}

/* Code that sets more of the pace than its surroundings do may hand it on to them. */
static void offer_bends(struct survey *survey, struct group group, const struct part *part,
                        const struct part *around) {
  double gain = IMPACT_SPEEDUP * MIN(part->critical_ns / survey->wall_ns, 1);
  bool stands_out = part->critical_ns / part->time_ns > 1.2 * around->critical_ns / around->time_ns;
  if (survey->slows || !stands_out || gain < 100 * GENTLE_REACH / 2) return;
  offer(survey, NO_INDEX, group, part, IMPACT_SPEEDUP, gain / 5);
  offer(survey, NO_INDEX, group, part, FULL_SPEEDUP, gain / 12);
}

static bool is_in_crew(const struct survey *survey, uint32_t context, uint32_t crew) {
  uint32_t kind = AT(survey->contexts->all, context, context)->kind;
  return kind != NO_INDEX && AT(survey->contexts->kinds, pooled_kind, kind)->crew == crew;
}

static bool is_own_part(const struct survey *survey, const struct part *part, double whole_ns) {
  return share_of(survey, part) >= SMALLEST_GROUP && part->time_ns <= WHOLE_SHARE * whole_ns;
}

/* Returns each segment's struct part, by its name. */
static GHashTable *offer_segments(struct survey *survey, uint32_t crew, struct group group,
                                  const struct part *whole) {
  GHashTable *segments = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  struct part *part = NULL;
  for (guint i = 0; i < survey->contexts->all->len; i++) {
    if (!is_in_crew(survey, i, crew)) continue;
    void *name = GUINT_TO_POINTER(AT(survey->contexts->all, context, i)->segment);
    if (!(part = g_hash_table_lookup(segments, name)))
      g_hash_table_insert(segments, name, part = g_new0(struct part, 1));
    add_part(part, &survey->parts[i]);
  }
  GHashTableIter iterator;
  void *name = NULL;
  group.level = LEVEL_SEGMENT;
  for (g_hash_table_iter_init(&iterator, segments);
       g_hash_table_iter_next(&iterator, &name, (void **)&part);) {
    if (!name || !is_own_part(survey, part, whole->time_ns)) continue;
    group.segment = GPOINTER_TO_UINT(name);
    offer_group(survey, group, part,
                SEGMENT_ODDS * MAX(stake_of(survey, part),
                                   stake_of(survey, whole) * part->time_ns / whole->time_ns));
    offer_bends(survey, group, part, whole);
  }
  return segments;
}

static const char *function_of(const struct survey *survey, uint32_t path) {
  uint32_t subject = AT(survey->contexts->paths, call_path, path)->function;
  return run_intern(survey->run, AT(survey->contexts->subjects, subject, subject)->function);
}

/* The crew's part in each call path, with its callees. */
static struct part *sum_paths(const struct survey *survey, uint32_t crew) {
  const GArray *paths = survey->contexts->paths;
  struct part *parts = g_new0(struct part, paths->len + 1);
  for (guint i = 0; i < survey->contexts->all->len; i++) {
    uint32_t path = AT(survey->contexts->all, context, i)->path;
    if (path != NO_INDEX && is_in_crew(survey, i, crew)) add_part(&parts[path], &survey->parts[i]);
  }
  for (guint i = paths->len; i--;) {
    uint32_t caller = AT(paths, call_path, i)->caller;
    if (caller != NO_INDEX) add_part(&parts[caller], &parts[i]);
  }
  return parts;
}

static void offer_functions(struct survey *survey, uint32_t crew, struct group group,
                            const struct part *whole, GHashTable *segments) {
  const GArray *paths = survey->contexts->paths;
  g_autofree struct part *parts = sum_paths(survey, crew);
  g_autofree struct part *around = g_new0(struct part, paths->len + 1); /* the last offered above */
  g_autofree bool *is_routine = g_new0(bool, survey->contexts->subjects->len + 1);
  g_autofree double *function_ns = g_new0(double, survey->contexts->subjects->len + 1);
  for (guint i = 0; i < paths->len; i++) {
    const struct call_path *path = AT(paths, call_path, i);
    function_ns[path->function] += parts[i].time_ns;
    is_routine[path->function] |= path->caller == NO_INDEX && parts[i].time_ns > 0;
  }
  g_autoptr(GHashTable) offered = pairs_new();
  group.level = LEVEL_FUNCTION;
  for (guint i = 0; i < paths->len; i++) {
    const struct call_path *path = AT(paths, call_path, i);
    struct part above = around[i] = path->caller == NO_INDEX ? *whole : around[path->caller];
    /* A thread's first function tells threads apart, not code: other threads may call it too. */
    if (is_routine[path->function] || !is_own_part(survey, &parts[i], above.time_ns)) continue;
    around[i] = parts[i];
    /* Kinds of one crew reach the same code by different ways, and must be changed together. */
    uint32_t caller = AT(paths, call_path, path->caller)->function;
    bool by_caller = function_ns[caller] < function_ns[path->function];
    uint32_t count = g_hash_table_size(offered);
    if (pairs_number(offered, path->function + 1, by_caller ? caller : NO_INDEX, count) < count)
      continue;
    group.function = function_of(survey, i);
    group.caller = by_caller ? function_of(survey, path->caller) : "";
    struct part part = parts[i];
    double all = by_caller ? 1 : function_ns[path->function] / part.time_ns;
    part = (struct part){all * part.time_ns, all * part.critical_ns, all * part.mixed_ns,
                         .bends = part.bends};
    const struct part *segment = g_hash_table_lookup(segments, GUINT_TO_POINTER(parts[i].segment));
    if (part.time_ns > WHOLE_SHARE * whole->time_ns ||
        (segment && fabs(part.time_ns / segment->time_ns - 1) < 1 - WHOLE_SHARE))
      continue;
    offer_group(survey, group, &part,
                FUNCTION_ODDS *
                    MAX(stake_of(survey, &part),
                        stake_of(survey, &above) * parts[i].time_ns / above.time_ns / 2));
    offer_bends(survey, group, &part, whole);
  }
}

static void offer_groups(struct survey *survey) {
  const struct contexts *contexts = survey->contexts;
  g_autofree struct part *crews = g_new0(struct part, contexts->crew_count + 1);
  struct part all = survey->all;
  for (guint i = 0; i < contexts->all->len; i++) {
    uint32_t kind = AT(contexts->all, context, i)->kind;
    if (kind == NO_INDEX) continue;
    add_part(&crews[AT(contexts->kinds, pooled_kind, kind)->crew], &survey->parts[i]);
  }
  offer_group(survey, group_of_level(LEVEL_ALL), &all, IMPACT_SPEEDUP / 4.0);
  if (!survey->slows)
    offer(survey, NO_INDEX, group_of_level(LEVEL_ALL), &all, IMPACT_SPEEDUP, IMPACT_SPEEDUP / 10.0);
  for (uint32_t crew = 0; crew < contexts->crew_count; crew++) {
    struct group group = group_of_level(LEVEL_THREADS);
    for (guint kind = 0; kind < survey->run->kinds->len; kind++)
      group.kinds |=
          (uint32_t)(AT(contexts->kinds, pooled_kind, survey->numbers->kinds[kind])->crew == crew)
          << kind;
    double share = share_of(survey, &crews[crew]);
    if (!group.kinds || share < SMALLEST_GROUP / 4) continue;
    if (share < share_of(survey, &all) - SMALLEST_GROUP / 4) {
      double stake = IMPACT_SPEEDUP * MIN(share, 1) / 2;
      bool is_whole = share > WHOLE_SHARE * share_of(survey, &all);
      offer_group(survey, group, &crews[crew], is_whole ? stake / 2 : stake);
      offer_bends(survey, group, &crews[crew], &all);
    }
    g_autoptr(GHashTable) segments = offer_segments(survey, crew, group, &crews[crew]);
    offer_functions(survey, crew, group, &crews[crew], segments);
  }
}

static bool was_asked_for(const struct survey *survey, const struct subject *subject) {
  return subject->kind == TARGET_FUNCTION ||
         is_fixed_line(survey->options, subject->file, subject->line);
}

static void offer_target(struct survey *survey, uint32_t target, const struct part *part,
                         double stake) {
  const GArray *asked = survey->options->speedups;
  if (!asked) offer(survey, target, group_of_level(LEVEL_FUNCTION), part, IMPACT_SPEEDUP, stake);
  for (guint i = 0; asked && i < asked->len; i++)
    offer(survey, target, group_of_level(LEVEL_FUNCTION), part, INDEX_AT(asked, i),
          stake / asked->len);
  if (asked || survey->slows || !survey->options->guided) return;
  for (uint32_t speedup = 25; speedup <= 100; speedup += 25)
    if (speedup != IMPACT_SPEEDUP)
      offer(survey, target, group_of_level(LEVEL_FUNCTION), part, speedup, stake / 12);
}

/* The gain that each of the best few lines has been given, by subject. */
static double *list_best(const struct survey *survey) {
  double *gains = g_new0(double, survey->contexts->subjects->len + 1);
  for (guint i = 0; survey->point && i < MIN(survey->point->lines->len, CONFIRMED_LINES); i++) {
    const struct line_prediction *line = AT(survey->point->lines, line_prediction, i);
    gains[line->subject] = CLAMP(line->impact.value, 2 * NEGLIGIBLE_POINTS, IMPACT_SPEEDUP);
  }
  return gains;
}

static void offer_targets(struct survey *survey) {
  g_autofree double *best = list_best(survey);
  bool few_lines = survey->run->targets->len <= 4 * TAIL_LINES;
  for (guint i = 0; i < survey->run->targets->len; i++) {
    uint32_t number = survey->numbers->targets[i];
    const struct subject *subject = AT(survey->contexts->subjects, subject, number);
    struct part part = {0};
    for (guint j = 0; j < subject->contexts->len; j++)
      add_part(&part, &survey->parts[INDEX_AT(subject->contexts, j)]);
    double share = share_of(survey, &part), clarity = clarity_of(survey, &part, IMPACT_SPEEDUP);
    double stake = best[number] / 2 * MAX(clarity, DROWNED_STAKE);
    if (share >= 2 * SMALLEST_GROUP)
      stake = MAX(stake, FUNCTION_ODDS * stake_of(survey, &part) * clarity);
    if (survey->has_flows && share >= (few_lines ? SMALLEST_SEGMENT : SMALLEST_GROUP))
      stake = MAX(stake, IMPACT_SPEEDUP * MIN(TAIL_LEVERAGE * share, 1) / 4);
    if (survey->options->guided) stake = was_asked_for(survey, subject) * IMPACT_SPEEDUP;
    if (stake > 0 && part.time_ns > 0) offer_target(survey, i, &part, stake);
  }
}

static void offer_changes(struct survey *survey) {
  struct group group = group_of_level(LEVEL_CHANGES);
  g_autofree char *lines = g_strjoinv("\n", survey->options->words.faster);
  group.changes = run_intern(survey->run, lines);
  uint32_t speedup = 0;
  for (guint i = 0; i < survey->options->changes->len; i++)
    speedup = MAX(speedup, AT(survey->options->changes, change, i)->percent);
  offer(survey, NO_INDEX, group, &(struct part){survey->wall_ns}, speedup, IMPACT_SPEEDUP);
}

GArray *candidates_list(const struct predictions *predictions, struct run *run,
                        const struct run_options *options, bool slows) {
  const struct contexts *contexts = predictions->contexts;
  g_autofree struct part *parts = g_new0(struct part, contexts->all->len + 1);
  struct survey survey = {
      .contexts = contexts,
      .point = predictions->points->len ? AT(predictions->points, point_prediction, 0) : NULL,
      .run = run,
      .options = options,
      .slows = slows,
      .wall_ns = 1,
      .parts = parts,
      .list = g_array_new(FALSE, FALSE, sizeof(struct candidate))};
  for (guint r = 0; r < contexts->runs->len; r++) {
    const struct run *other = contexts->runs->pdata[r];
    if (other == run) survey.numbers = &contexts->numbers[r];
    if (run_has_contexts(other)) survey.wall_ns += (double)other->totals.wall_ns;
  }
  if (survey.point) survey.noise = survey.point->model->baseline.noise;
  for (guint i = 0; survey.point && i < predictions->points->len; i++)
    survey.has_flows |= AT(predictions->points, point_prediction, i)->kind == POINT_FLOW;
  for (guint i = 0; i < contexts->all->len; i++) {
    if (AT(contexts->all, context, i)->kind == NO_INDEX) continue;
    parts[i] = part_of(&survey, i);
    add_part(&survey.all, &parts[i]);
  }
  if (!survey.numbers || (options->speedups && !options->speedups->len)) return survey.list;
  if (options->changes) offer_changes(&survey);
  if (!options->guided) offer_groups(&survey);
  offer_targets(&survey);
  return survey.list;
}
