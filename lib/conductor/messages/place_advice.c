#include "conductor/messages/place_advice.h"

#include "common/function_name.h"
#include "conductor/messages/notes.h"
#include "debuginfo/scope/scope.h"

/* Percentages of the time on the CPU, below which a fault is not worth a warning. */
#define NOTABLE 1.0
#define NOTABLE_WITHOUT_LINE 5.0
#define MOST 50.0
enum { FEWEST_SAMPLES = 5 };

/* The time that the run's samples give to each frame and module, in percent. */
struct shares {
  const struct run *run;
  double *charged; /* by frame: it was the nearest in scope */
  double *inside;  /* by module: it was on the stack, inside of any frame in scope */
  double *own;     /* by module: it was running */
  double *unlined; /* by frame: it was its module's innermost, and has no file */
};

static void add_sample(struct shares *shares, uint32_t stack, double share, uint32_t *seen,
                       uint32_t mark) {
  const struct run *run = shares->run;
  for (bool charged = false, owned = false; stack != NO_INDEX;
       stack = RUN_AT(run, stacks, stack, stack)->caller) {
    uint32_t index = RUN_AT(run, stacks, stack, stack)->frame;
    const struct frame *frame = RUN_AT(run, frames, frame, index);
    if (frame->module != NO_INDEX && seen[frame->module] != mark) {
      seen[frame->module] = mark;
      if (!charged) shares->inside[frame->module] += share;
      if (frame->file == NO_INDEX) shares->unlined[index] += share;
      if (!owned) shares->own[frame->module] += share;
      owned = true;
    }
    if (frame->in_scope && !charged) shares->charged[index] += share;
    charged |= frame->in_scope;
  }
}

static struct shares shares_of(const struct run *run) {
  struct shares shares = {
      run, g_new0(double, run->frames->len + 1), g_new0(double, run->modules->len + 1),
      g_new0(double, run->modules->len + 1), g_new0(double, run->frames->len + 1)};
  g_autofree uint32_t *seen = g_new0(uint32_t, run->modules->len + 1);
  double total_ns = (double)(FEWEST_SAMPLES * MILLISECOND);
  for (guint i = 0; i < run->samples->len; i++)
    if (RUN_AT(run, samples, sample, i)->state != SAMPLE_WAIT)
      total_ns += (double)RUN_AT(run, samples, sample, i)->time_ns;
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    if (sample->state != SAMPLE_WAIT)
      add_sample(&shares, sample->stack, 100 * (double)sample->time_ns / total_ns, seen, i + 1);
  }
  return shares;
}

static void shares_finish(struct shares *shares) {
  g_free(shares->charged);
  g_free(shares->inside);
  g_free(shares->own);
  g_free(shares->unlined);
}

static const char *path_of(const struct binaries *binaries, const struct binary_file *file) {
  return RUN_AT(binaries->run, modules, module, file->module)->path;
}

/* A new string on one line, as notes are; NULL if nothing is wrong with the file. */
static char *problem_of(const struct binaries *binaries, const struct binary_file *file) {
  const char *changed = file->info ? debuginfo_has_changed(file->info) : NULL;
  if (changed)
    return g_strdup_printf("%s was rewritten during the run, so code that was first met after that "
                           "has no function or line. Run again without rebuilding.",
                           changed);
  if (file->downloading || file->replaced)
    return g_strdup_printf(
        "debuginfod was slow to give the debug file of %s, so %s no lines of it. "
        "Fetch it first with `debuginfod-find debuginfo`, or run again.",
        path_of(binaries, file), file->replaced ? "the first samples have" : "the samples have");
  char *text = file->problem ? g_strdup(file->problem)
               : file->info  ? debuginfo_explain_no_callers(file->info)
                             : NULL;
  return text ? g_strdelimit(text, "\n", ' ') : NULL;
}

static const char *code_of(const struct binary_file *file) {
  return file->info || !file->problem ? "partial-debuginfo" : "replaced-binary";
}

/* A sentence on a library that does the work for `file`, as for an interpreter; or "". */
static char *hint_at_library(const struct binaries *binaries, const struct shares *shares) {
  for (guint i = 0; i < binaries->files->len; i++) {
    const struct binary_file *file = binaries->files->pdata[i];
    if (!file->in_scope && shares->own[i] > MOST && !scope_is_runtime(path_of(binaries, file)))
      return g_strdup_printf("Most of the time is in %s, which is out of scope: to test its lines, "
                             "name it with --binary-scope. ",
                             path_of(binaries, file));
  }
  return g_strdup("");
}

/* Its busiest function, if most of the module's time is in code that has no lines; else NULL. */
static const char *busiest_without_lines(const struct shares *shares, uint32_t module) {
  const struct run *run = shares->run;
  double total = 0;
  uint32_t most = NO_INDEX;
  for (guint i = 0; i < run->frames->len; i++) {
    if (RUN_AT(run, frames, frame, i)->module != module) continue;
    total += shares->unlined[i];
    if (most == NO_INDEX || shares->unlined[i] > shares->unlined[most]) most = i;
  }
  return 2 * total > shares->inside[module] ? RUN_AT(run, frames, frame, most)->function : NULL;
}

char *explain_no_targets(const struct binaries *binaries, const char **code) {
  struct shares shares = shares_of(binaries->run);
  const struct binary_file *best = NULL;
  for (guint i = 0; i < binaries->files->len; i++) {
    const struct binary_file *file = binaries->files->pdata[i];
    if (file->in_scope && !file->replaced &&
        (!best || shares.inside[i] >= shares.inside[best->module]))
      best = file;
  }
  /* It may only have started the program that matters, or be about to. */
  const struct stage_status *status = &binaries->stage->status;
  bool is_launcher = best && !shares.inside[best->module] &&
                     (LOAD(status->images) > 1 || LOAD(status->execs_under_way) > 0);
  g_autofree char *hint = hint_at_library(binaries, &shares);
  const char *unlined = best ? busiest_without_lines(&shares, best->module) : NULL;
  bool has_lines = best && best->has_lines && !unlined;
  shares_finish(&shares);
  *code = !best ? "no-binary-in-scope" : has_lines ? "no-source-in-scope" : "no-lines";
  if (is_launcher && !best->has_lines) return NULL;
  if (!best)
    return g_strdup("No sample fell in a binary that is in scope, so no line can be tested. Widen "
                    "--binary-scope; MAIN is the program, and % matches anything.");
  g_autofree char *problem = has_lines ? NULL : problem_of(binaries, best);
  if (problem) return g_strconcat(hint, problem, NULL);
  if (unlined)
    return g_strdup_printf("%s%s has debug information, but no lines for the code that ran%s%s. "
                           "Build all of it again, with -g.",
                           hint, path_of(binaries, best), *unlined ? ", such as " : "", unlined);
  return g_strdup_printf("No sample fell on a line of %s that is in scope. Widen --source-scope; "
                         "patterns match whole paths, and %% matches anything.",
                         path_of(binaries, best));
}

static void check_binaries(const struct binaries *binaries, const struct shares *shares) {
  for (guint i = 0; i < binaries->files->len; i++) {
    const struct binary_file *file = binaries->files->pdata[i];
    /* Code that simply has no lines is charged to its caller, which is as it should be. */
    bool is_troubled = !file->info || file->downloading || file->replaced ||
                       debuginfo_has_changed(file->info) || debuginfo_has_trouble(file->info);
    g_autofree char *problem =
        shares->inside[i] >= NOTABLE && is_troubled ? problem_of(binaries, file) : NULL;
    if (problem) note_add(binaries->run, code_of(file), "%s", problem);
  }
}

/* A run can be concluded twice, and a figure in a note would differ the second time. */
static bool has_note(const struct run *run, const char *code) {
  for (guint i = 0; i < run->notes->len; i++)
    if (!strcmp(RUN_AT(run, notes, note, i)->code, code)) return true;
  return false;
}

static const char *file_of(const struct run *run, const struct frame *frame) {
  return RUN_AT(run, files, source_file, frame->file)->path;
}

static void check_lineless(const struct places *places, const struct shares *shares) {
  struct run *run = places->run;
  double total = 0;
  uint32_t most = NO_INDEX;
  for (guint i = 0; i < run->frames->len; i++) {
    if (!g_hash_table_contains(places->lineless_frames, GUINT_TO_POINTER(i))) continue;
    total += shares->charged[i];
    if (most == NO_INDEX || shares->charged[i] > shares->charged[most]) most = i;
  }
  if (total < NOTABLE_WITHOUT_LINE || has_note(run, "line-zero")) return;
  const struct frame *frame = RUN_AT(run, frames, frame, most);
  note_add(
      run, "line-zero",
      "%.0f%% of the time is in code to which the compiler gave no line, as when it merges two "
      "branches. It is charged to the first line of its function, such as %s:%u in %s.",
      total, file_of(run, frame), frame->line, frame->function);
}

static void add_share(GHashTable *totals, const char *key, double share) {
  double *total = g_hash_table_lookup(totals, key);
  if (!total) g_hash_table_insert(totals, g_strdup(key), total = g_new0(double, 1));
  *total += share;
}

/* True once for each key, when its total first becomes notable. */
static bool becomes_notable(GHashTable *totals, const char *key, double share) {
  add_share(totals, key, share);
  double total = *(double *)g_hash_table_lookup(totals, key);
  return total >= NOTABLE && total - share < NOTABLE;
}

/* Headers, and units that name no file, cannot be told apart as twins are. */
static void check_same_line(struct run *run, GHashTable *functions, const struct frame *frame) {
  char *location = g_strdup_printf("%s:%u", file_of(run, frame), frame->line);
  const char *other = g_hash_table_lookup(functions, location);
  if (other && !functions_are_one(other, frame->function) && !strpbrk(other, "{$") &&
      !strpbrk(frame->function, "{$"))
    note_add(run, "same-path",
             "%s is in both %s and %s. If those are in two files of one name, their figures are "
             "mixed: give -ffile-prefix-map the project's root, not each folder.",
             location, other, frame->function);
  g_hash_table_insert(functions, location, (void *)frame->function);
}

static void check_names(struct run *run, const struct shares *shares) {
  g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  bool said_twins = false;
  for (guint i = 0; i < run->frames->len; i++) {
    const struct frame *frame = RUN_AT(run, frames, frame, i);
    if (!shares->charged[i]) continue;
    const char *file = file_of(run, frame), *twin = file_name_without_label(file);
    if (strstr(frame->function, SHARERS_OPENING) &&
        becomes_notable(totals, frame->function, shares->charged[i]))
      note_add(run, "shared-code",
               "The same code serves several functions, so their time and lines cannot be told "
               "apart: %s. Link without --icf to keep them apart.",
               frame->function);
    g_autofree char *line = g_strdup_printf("%s\n%u\n%s", file, frame->line, frame->function);
    if (!becomes_notable(totals, line, shares->charged[i])) continue;
    if (*file == '/' && g_file_test(file, G_FILE_TEST_EXISTS)) continue;
    check_same_line(run, functions, frame);
    if (twin && !said_twins)
      note_add(
          run, "same-path",
          "Several files were compiled as %s, so they are kept apart by a label, as in %s, and "
          "have no source text. Give -ffile-prefix-map the project's root, not each folder.",
          twin, file);
    said_twins |= twin != NULL;
  }
}

static void check_limits(const struct places *places) {
  struct run *run = places->run;
  const struct stage_modules *modules = &places->binaries->stage->modules;
  const struct {
    uint64_t count;
    const char *text;
  } cuts[] = {
      {LOAD(modules->cut_stacks.too_deep),
       "were too deep to walk to their end, and have the callers of an earlier stack, or none"},
      {LOAD(modules->cut_stacks.lost_middle),
       "had too many different frames, and lost some in the middle"},
      {LOAD(modules->cut_stacks.unwinder_busy),
       "were cut short while a thread that had stopped or was forking held the unwinder"},
      {LOAD(modules->cut_stacks.no_tables),
       "ended in code that has neither unwind tables nor a frame pointer"}};
  bool said = has_note(run, "cut-stacks");
  uint64_t samples = 0;
  for (guint i = 0; i < run->samples->len; i++) samples += RUN_AT(run, samples, sample, i)->count;
  for (size_t i = 0; !said && i < G_N_ELEMENTS(cuts); i++)
    if (cuts[i].count >= FEWEST_SAMPLES && (double)cuts[i].count >= (double)samples * NOTABLE / 100)
      note_add(run, "cut-stacks",
               "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
               " stacks %s. The time of callers is inexact.",
               cuts[i].count, samples, cuts[i].text);
  if (LOAD(modules->count) > STAGE_MODULES)
    note_add(run, "too-many-binaries",
             "The run met more than %d binaries, and code in the rest has no function or line. "
             "Start `causal run` closer to the program that matters.",
             STAGE_MODULES);
  if (places_are_full(places))
    note_add(run, "too-many-addresses",
             "Samples met more than %u addresses, and the rest have no function or line. Profile a "
             "shorter run, or fewer programs.",
             places->all->len);
}

void advise_on_places(const struct places *places) {
  struct shares shares = shares_of(places->run);
  check_binaries(places->binaries, &shares);
  check_lineless(places, &shares);
  check_names(places->run, &shares);
  check_limits(places);
  shares_finish(&shares);
}
