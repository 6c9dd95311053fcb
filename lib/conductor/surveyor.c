#include "conductor/surveyor.h"

#include "analysis/survey.h"
#include "conductor/sampled_functions.h"
#include "conductor/stage_file.h"

#include <sys/stat.h>

#define SLICE (60 * MILLISECOND)
/* Threads arm a breakpoint at their next sample. */
#define ARMING_TIME (5 * MILLISECOND)
#define LOOK_INTERVAL (10 * MILLISECOND)
#define SMALLEST_SHARE 0.01
enum { MOST_FUNCTIONS = 40 };

/* How the prospect of the same index is counted. */
struct meter {
  uint32_t first, copies; /* its breakpoints, or with no copies, its point on the stage */
  bool counting;
  uint64_t opening; /* its count when the slice opened */
};

struct surveyor {
  struct named_points *named;
  const struct point_watch *points;
  const char *path;
  struct survey survey;
  GArray *meters;
  GHashTable *considered; /* names of functions */
  uint32_t point_count, function_count;
  enum { BETWEEN_SLICES, ARMING, COUNTING } phase;
  instant_ns phase_ns, search_ns;
  duration_ns paused_ns; /* the ledger's total when the slice opened */
};

#define PROSPECT(surveyor, i) (&g_array_index((surveyor)->survey.prospects, struct prospect, i))
#define METER(surveyor, i) (&g_array_index((surveyor)->meters, struct meter, i))

struct surveyor *surveyor_new(struct named_points *named, const struct point_watch *points) {
  if (!g_getenv(SURVEY_VARIABLE)) return NULL;
  struct surveyor *surveyor = g_new(struct surveyor, 1);
  *surveyor = (struct surveyor){named, points, g_getenv(SURVEY_VARIABLE),
                                .meters = g_array_new(FALSE, FALSE, sizeof(struct meter)),
                                .considered = g_hash_table_new(g_str_hash, g_str_equal)};
  survey_init(&surveyor->survey);
  if (breakpoints_work(named->breakpoints)) {
    breakpoints_seek_code(named->breakpoints);
  } else {
    g_autofree char *why = breakpoints_explain(named->breakpoints->cost.failure);
    g_ptr_array_add(surveyor->survey.warnings,
                    g_strconcat("Only calls were measured, not functions. ", why, NULL));
  }
  return surveyor;
}

void surveyor_free(struct surveyor *surveyor) {
  if (!surveyor) return;
  survey_finish(&surveyor->survey);
  g_array_unref(surveyor->meters);
  g_hash_table_unref(surveyor->considered);
  g_free(surveyor);
}

static void add_prospect(struct surveyor *surveyor, struct prospect prospect, struct meter meter) {
  g_array_append_val(surveyor->survey.prospects, prospect);
  g_array_append_val(surveyor->meters, meter);
}

static void adopt_points(struct surveyor *surveyor) {
  const struct point_watch *watch = surveyor->points;
  for (; surveyor->point_count < watch->count; surveyor->point_count++) {
    const char *name =
        RUN_AT(watch->run, points, point, watch->points[surveyor->point_count].index)->name;
    bool is_call = g_str_has_prefix(name, CALL_POINT_PREFIX);
    add_prospect(
        surveyor,
        (struct prospect){g_strdup(name), g_strdup(""), is_call ? PROSPECT_CALL : PROSPECT_MARKED},
        (struct meter){surveyor->point_count});
  }
}

/* Samples know a library by its real path, and the loader by any. NO_INDEX if none has listed it.
 */
static uint32_t listed_module(const struct named_points *named, const char *path) {
  struct stat wanted, listed;
  for (uint32_t i = 0; i < STAGE_MODULES; i++) {
    if (!named->searched[i]) continue;
    g_autofree char *other = STAGE_TEXT(named->binaries->stage->modules.entries[i].path);
    if (!stat(path, &wanted) && !stat(other, &listed) && wanted.st_dev == listed.st_dev &&
        wanted.st_ino == listed.st_ino)
      return i;
  }
  return NO_INDEX;
}

static void consider(struct surveyor *surveyor, const struct sampled_function *function) {
  struct named_points *named = surveyor->named;
  const char *path = RUN_AT(named->binaries->run, modules, module, function->module)->path;
  const struct binary_file *file = named->binaries->files->pdata[function->module];
  uint32_t module_index = listed_module(named, path);
  if (module_index == NO_INDEX) return;
  g_hash_table_add(surveyor->considered, (void *)function->name);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  if (!file->info || !debuginfo_find_function(file->info, function->name, entries) ||
      entries->len > DEBUG_REGISTERS)
    return;
  surveyor->function_count++;
  add_prospect(surveyor,
               (struct prospect){g_strdup(function->name), g_strdup(path), PROSPECT_FUNCTION},
               (struct meter){named->breakpoints->count, entries->len});
  for (guint i = 0; i < entries->len; i++)
    breakpoints_add(named->breakpoints, BREAKPOINT_TALLY,
                    code_address_make(module_index + 1, g_array_index(entries, uint64_t, i)), "");
}

/* Takes on only as many as one slice can measure, so that a start-up phase cannot fill the list. */
static void find_functions(struct surveyor *surveyor, instant_ns now) {
  const struct run *run = surveyor->named->binaries->run;
  if (now < surveyor->search_ns) return;
  g_autoptr(GArray) functions = sampled_functions(run);
  uint32_t limit = MIN(surveyor->function_count + DEBUG_REGISTERS, MOST_FUNCTIONS);
  for (guint i = 0; i < functions->len && surveyor->function_count < limit; i++) {
    const struct sampled_function *function = &g_array_index(functions, struct sampled_function, i);
    if (function->share < SMALLEST_SHARE || clock_now() - now > SLICE) break;
    if (!g_hash_table_contains(surveyor->considered, function->name)) consider(surveyor, function);
  }
  surveyor->search_ns = clock_now() + ns_max(2 * SLICE, clock_now() - now);
}

static uint64_t read_meter(const struct surveyor *surveyor, const struct meter *meter) {
  if (!meter->copies) return surveyor->points->points[meter->first].visits;
  uint64_t hits = 0;
  for (uint32_t i = 0; i < meter->copies; i++)
    hits += LOAD(surveyor->named->breakpoints->shared->entries[meter->first + i].hits);
  return hits;
}

static void switch_meter(struct surveyor *surveyor, struct meter *meter, bool on) {
  meter->counting = on;
  meter->opening = read_meter(surveyor, meter);
  for (uint32_t i = 0; i < meter->copies; i++)
    breakpoints_want(surveyor->named->breakpoints, meter->first + i, on);
}

/* The least measured of those that wait for a turn and fit, or NO_INDEX. */
static uint32_t next_in_line(const struct surveyor *surveyor, uint32_t free_registers) {
  uint32_t best = NO_INDEX;
  for (guint i = 0; i < surveyor->meters->len; i++) {
    const struct meter *meter = METER(surveyor, i);
    if (!meter->counting && meter->copies <= free_registers && !PROSPECT(surveyor, i)->too_hot &&
        (best == NO_INDEX || PROSPECT(surveyor, i)->slices < PROSPECT(surveyor, best)->slices))
      best = i;
  }
  return best;
}

static void arm_slice(struct surveyor *surveyor) {
  uint32_t free_registers = DEBUG_REGISTERS;
  for (uint32_t i = next_in_line(surveyor, free_registers); i != NO_INDEX;
       i = next_in_line(surveyor, free_registers)) {
    switch_meter(surveyor, METER(surveyor, i), true);
    free_registers -= METER(surveyor, i)->copies;
  }
}

static duration_ns paused_so_far(const struct surveyor *surveyor) {
  return ns_clamp(LOAD(surveyor->points->stage->ledger.total_ns), 0, INT64_MAX / 2);
}

static void open_slice(struct surveyor *surveyor) {
  for (guint i = 0; i < surveyor->meters->len; i++)
    METER(surveyor, i)->opening = read_meter(surveyor, METER(surveyor, i));
  surveyor->paused_ns = paused_so_far(surveyor);
}

/* With hits taking most of the time, the slice says nothing. Returns whether that is so. */
static bool rule_out_hottest(struct surveyor *surveyor, duration_ns elapsed_ns) {
  uint64_t all_hits = 0, most_hits = 0;
  struct prospect *hottest = NULL;
  for (guint i = 0; i < surveyor->meters->len; i++) {
    const struct meter *meter = METER(surveyor, i);
    if (!meter->counting || !meter->copies) continue;
    uint64_t hits = read_meter(surveyor, meter) - meter->opening;
    all_hits += hits;
    if (hits > most_hits) hottest = PROSPECT(surveyor, i);
    most_hits = MAX(most_hits, hits);
  }
  double cost_ns = (double)all_hits * (double)surveyor->named->breakpoints->cost.hit_ns;
  if (!hottest || cost_ns < (double)elapsed_ns / 2) return false;
  hottest->too_hot = true;
  return true;
}

static void close_slice(struct surveyor *surveyor, duration_ns measured_ns) {
  for (guint i = 0; i < surveyor->meters->len; i++) {
    struct meter *meter = METER(surveyor, i);
    if (!meter->counting) continue;
    prospect_add_slice(PROSPECT(surveyor, i),
                       (int64_t)(read_meter(surveyor, meter) - meter->opening), measured_ns);
    switch_meter(surveyor, meter, false);
  }
  surveyor->phase = BETWEEN_SLICES;
}

instant_ns surveyor_tick(struct surveyor *surveyor, instant_ns now) {
  duration_ns elapsed_ns = now - surveyor->phase_ns;
  if (surveyor->phase == BETWEEN_SLICES) {
    adopt_points(surveyor);
    find_functions(surveyor, now);
    arm_slice(surveyor);
    surveyor->phase = ARMING;
    surveyor->phase_ns = clock_now();
    return surveyor->phase_ns + ARMING_TIME;
  }
  if (surveyor->phase == ARMING) {
    open_slice(surveyor);
    surveyor->phase = COUNTING;
    surveyor->phase_ns = now;
  } else if (elapsed_ns >= LOOK_INTERVAL && rule_out_hottest(surveyor, elapsed_ns)) {
    close_slice(surveyor, 0);
  } else if (elapsed_ns >= SLICE) {
    close_slice(surveyor, elapsed_ns - (paused_so_far(surveyor) - surveyor->paused_ns));
  }
  return surveyor->phase == BETWEEN_SLICES ? now : now + LOOK_INTERVAL;
}

static void complete_functions(struct surveyor *surveyor) {
  g_autoptr(GArray) functions = sampled_functions(surveyor->named->binaries->run);
  for (guint i = 0; i < surveyor->meters->len; i++) {
    struct prospect *prospect = PROSPECT(surveyor, i);
    if (prospect->kind != PROSPECT_FUNCTION) continue;
    prospect->hit_ns = surveyor->named->breakpoints->cost.hit_ns;
    for (guint j = 0; j < functions->len; j++) {
      const struct sampled_function *function =
          &g_array_index(functions, struct sampled_function, j);
      if (strcmp(function->name, prospect->name) != 0) continue;
      prospect->share = function->share;
      prospect->polls = function->polls;
    }
  }
}

void surveyor_conclude(struct surveyor *surveyor) {
  static const char *const relevant[] = {"no-point-not-loaded", "no-lines", "exec-escaped", NULL};
  struct run *run = surveyor->named->binaries->run;
  GPtrArray *warnings = surveyor->survey.warnings;
  complete_functions(surveyor);
  for (guint i = 0; i < run->notes->len; i++) {
    const struct note *note = RUN_AT(run, notes, note, i);
    if (g_strv_contains(relevant, note->code) &&
        !g_ptr_array_find_with_equal_func(warnings, note->text, g_str_equal, NULL))
      g_ptr_array_add(warnings, g_strdup(note->text));
  }
  /* The command says so if the file is missing. */
  survey_save(&surveyor->survey, surveyor->path, NULL);
}
