#include "conductor/messages/advice.h"

#include "analysis/predict/cover.h"
#include "analysis/predict/crews.h"
#include "common/function_name.h"
#include "conductor/languages/warnings.h"
#include "conductor/messages/escapes.h"
#include "conductor/messages/notes.h"
#include "conductor/messages/place_advice.h"
#include "conductor/points/requests.h"
#include "debuginfo/scope/scope.h"

/* By then a program has loaded its libraries, and a script has started its program. */
enum { ENOUGH_SAMPLES = 200 };
#define LONG_ENOUGH SECOND

static const struct note troubles[TROUBLE_COUNT] = {
    [TROUBLE_NO_UNWINDER] = {"unwinder-missing",
                             "libunwind is missing or cannot be used, so a simpler reader walked "
                             "the stacks. Install libunwind8."},
    [TROUBLE_NO_PERF] = {"perf-refused", "refused a perf event and sampled by timer, which is "
                                         "coarser. Each needs locked memory and, for a moment, a "
                                         "descriptor: raise `ulimit -l` or `ulimit -n`."},
    [TROUBLE_NO_TIMER] =
        {"timer-refused",
         "left without a timer, so time in the kernel went unsampled there, or without perf events "
         "all time. Raise `ulimit -i`, and let any seccomp filter allow timer_create."},
    [TROUBLE_TOO_MANY_EVENTS] = {"too-many-events",
                                 "sampled by timer, which is coarser. Only 1,024 in a process get "
                                 "a perf event, so as to leave the program its mappings."},
    [TROUBLE_SANDBOX_NO_PERF] = {"sandbox-no-perf",
                                 "sampled by timer, which is coarser, under a seccomp filter that "
                                 "forbids perf_event_open or that causal could not read."},
    [TROUBLE_SANDBOX_HALT] =
        {"sandbox-halt",
         "A process ran unprofiled from when it came under a seccomp filter. Turn its sandbox off, "
         "or allow rt_sigreturn, rt_sigprocmask, rt_sigaction, getpid, gettid and clock_gettime."},
    [TROUBLE_NO_MEMORY] =
        {"memory-refused",
         "not profiled, for want of memory. Raise `ulimit -v` or vm.max_map_count."},
    [TROUBLE_TOO_MANY_POINTS] = {"too-many-points",
                                 "The program has more than 256 points, and the rest were left "
                                 "out. Give points that belong together one name."},
    [TROUBLE_TOO_MANY_KINDS] = {"too-many-kinds",
                                "The run had over 32 kinds of thread or program, and the later "
                                "ones were tested as one. Profile fewer programs at a time."},
    [TROUBLE_UNKNOWN_CALL] = {"unknown-call",
                              "A call named with --progress call:NAME is not one that causal "
                              "wraps. Name one that waits or wakes, such as write, or give "
                              "--progress NAME without \"call:\"."},
};

/* These are counted by the thread, so their notes wait for the total. */
static bool is_of_threads(enum stage_trouble trouble) {
  return trouble == TROUBLE_NO_PERF || trouble == TROUBLE_NO_TIMER ||
         trouble == TROUBLE_NO_MEMORY || trouble == TROUBLE_TOO_MANY_EVENTS ||
         trouble == TROUBLE_SANDBOX_NO_PERF;
}

static void note_troubles(struct advice *advice, bool last) {
  for (int i = 0; i < TROUBLE_COUNT; i++) {
    uint32_t count = LOAD(advice->binaries->stage->status.troubles[i]);
    if (advice->troubles_noted & 1U << i || !count || (is_of_threads(i) && !last)) continue;
    advice->troubles_noted |= 1U << i;
    if (is_of_threads(i))
      note_add(advice->binaries->run, troubles[i].code, "%u thread%s %s", count,
               count == 1 ? " was" : "s were", troubles[i].text);
    else
      note_add(advice->binaries->run, troubles[i].code, "%s", troubles[i].text);
  }
}

struct inquiry {
  const struct binaries *binaries;
  bool last;
  const char *suspicion; /* the first */
};

G_GNUC_PRINTF(3, 4)
static void suspect(struct inquiry *inquiry, const char *code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (inquiry->last)
    note_add(inquiry->binaries->run, code, "%s", text);
  else if (!inquiry->suspicion)
    inquiry->suspicion = run_intern(inquiry->binaries->run, text);
}

static void suspect_no_targets(struct inquiry *inquiry) {
  const char *code = NULL;
  g_autofree char *why = explain_no_targets(inquiry->binaries, &code);
  if (why) suspect(inquiry, code, "%s", why);
}

static bool line_was_sampled(const struct run *run, const struct source_line *line) {
  for (guint i = 0; i < run->targets->len; i++) {
    const struct target *target = RUN_AT(run, targets, target, i);
    if (target->kind == TARGET_LINE && target->line == line->line &&
        path_has_name(RUN_AT(run, files, source_file, target->file)->path, line->file))
      return true;
  }
  return false;
}

static void check_fixed_line(struct inquiry *inquiry, const struct source_line *line) {
  const struct binaries *binaries = inquiry->binaries;
  struct run *run = binaries->run;
  if (line_was_sampled(run, line)) return;
  enum line_search best = LINE_FILE_UNKNOWN;
  uint32_t nearest = 0;
  for (guint i = 0; i < binaries->files->len; i++) {
    const struct binary_file *file = binaries->files->pdata[i];
    if (!file->has_lines || !file->info) continue;
    enum line_search found =
        debuginfo_find_line(file->info, line->file, line->line, NULL, &nearest);
    best = MIN(best, found);
  }
  /* A script has no table of lines, but is known once it has been sampled. */
  for (guint i = 0; best == LINE_FILE_UNKNOWN && i < run->files->len; i++) {
    const struct source_file *file = RUN_AT(run, files, source_file, i);
    if (*file->sha256 && path_has_name(file->path, line->file)) best = LINE_FOUND;
  }
  if (best == LINE_HAS_NO_CODE)
    note_add(run, "no-code-on-line",
             "%s:%u has no code: it is blank, a declaration, or was optimised away. The nearest "
             "line that has some is %s:%u.",
             line->file, line->line, line->file, nearest);
  else if (best == LINE_FILE_UNKNOWN)
    suspect(inquiry, "no-such-file",
            "No binary in scope was built from \"%s\". Give --fixed-line a trailing part of the "
            "path as the compiler saw it, and build that file with -g.",
            line->file);
  else if (inquiry->last)
    note_add(run, "no-samples-on-line",
             "No sample fell on %s:%u, so it was not tested: it takes next to no time of its own. "
             "If it calls your own code, test the callee with --fixed-function.",
             line->file, line->line);
}

static void check_fixed_function(struct run *run, const char *name) {
  for (guint i = 0; i < run->targets->len; i++) {
    const struct target *target = RUN_AT(run, targets, target, i);
    if (target->kind == TARGET_FUNCTION && function_has_name(target->function, name)) return;
  }
  note_add(run, "no-samples-in-function",
           "No sample fell in a function called \"%s\", so it was not tested. `causal hotspots` "
           "lists the functions that ran.",
           name);
}

static void check_changes(struct run *run, const GArray *changes) {
  g_autoptr(GPtrArray) runs = g_ptr_array_new();
  g_ptr_array_add(runs, run);
  struct contexts *contexts = contexts_new(runs);
  crews_find(contexts);
  g_autofree bool *sampled = g_new0(bool, changes->len);
  g_array_unref(cover_changes(contexts, changes, sampled));
  contexts_free(contexts);
  for (guint i = 0; i < changes->len; i++)
    if (!sampled[i])
      note_add(run, "no-samples-in-change",
               "No sample fell in %s, so --faster did not test it. `causal hotspots` names the "
               "code that ran, and `causal report` the threads of a run without --faster.",
               AT(changes, change, i)->target);
}

/* Returns what it suspects. */
static const char *check_lines(struct inquiry *inquiry, int64_t samples) {
  const struct binaries *binaries = inquiry->binaries;
  const struct run_options *options = binaries->options;
  bool any_lines = false;
  for (guint i = 0; i < binaries->files->len; i++)
    any_lines |= ((struct binary_file *)binaries->files->pdata[i])->has_lines;
  bool blind = !any_lines && !options->by_function && !options->words.fixed_functions;
  bool missed = samples >= (inquiry->last ? ENOUGH_SAMPLES / 10 : ENOUGH_SAMPLES);
  bool scripted = languages_warn(binaries->run, &binaries->stage->languages);
  if (!binaries->run->targets->len && !scripted && (blind || (missed && !options->guided)))
    suspect_no_targets(inquiry);
  for (guint i = 0; any_lines && i < options->fixed_lines->len; i++)
    check_fixed_line(inquiry, &g_array_index(options->fixed_lines, struct source_line, i));
  for (char **name = options->words.fixed_functions; inquiry->last && name && *name; name++)
    check_fixed_function(binaries->run, *name);
  if (inquiry->last && options->changes) check_changes(binaries->run, options->changes);
  return inquiry->suspicion;
}

static const char *check_points(struct inquiry *inquiry) {
  struct run *run = inquiry->binaries->run;
  if (inquiry->last && !run->points->len && !inquiry->binaries->options->words.progress)
    suspect(inquiry, "no-point",
            "No progress point was reached, so there are hot spots but no predictions. Put "
            "CAUSAL_PROGRESS where a unit of work ends, or run with --progress FUNCTION (`causal "
            "points` suggests some), or with --end-to-end -n 40.");
  for (guint i = 0; inquiry->last && i < run->points->len; i++) {
    const struct point *point = RUN_AT(run, points, point, i);
    if (point->kind == POINT_LATENCY &&
        (point->visits > point->begins || point->begins - point->visits > 100 + point->begins / 10))
      note_add(run, "unbalanced-point",
               "\"%s\" began %" G_GINT64_FORMAT " times but ended %" G_GINT64_FORMAT
               " times, so its latency is wrong. Give every CAUSAL_BEGIN one CAUSAL_END.",
               point->name, point->begins, point->visits);
  }
  return inquiry->suspicion;
}

/* Returns whether they are all that needs saying: what was profiled did next to nothing, and so was
 * probably a launcher. */
static bool check_escapes(struct advice *advice, int64_t samples, bool last) {
  struct run *run = advice->binaries->run;
  g_autoptr(GPtrArray) escapes = escapes_explain(advice->binaries->stage, last);
  bool only_launched = escapes->len && samples < ENOUGH_SAMPLES && !run->targets->len;
  for (guint i = 0; last && i < escapes->len; i++)
    note_add(run, only_launched ? "no-program" : "exec-escaped", "%s", (char *)escapes->pdata[i]);
  if (only_launched) advice->about_lines = run_intern(run, escapes->pdata[0]);
  return only_launched;
}

void advise(struct advice *advice, duration_ns elapsed_ns, int64_t samples, bool last) {
  struct binaries *binaries = advice->binaries;
  last &= !advice->more_to_come;
  note_troubles(advice, last);
  if (!LOAD(binaries->stage->status.images)) {
    if (last)
      note_add(binaries->run, "no-point-not-loaded",
               "The program never loaded libcausal.so, so nothing was profiled. `causal doctor "
               "PROGRAM` says why.");
    return;
  }
  if (check_escapes(advice, samples, last)) return;
  requests_advise(&binaries->stage->requests, binaries->options, binaries->run, last);
  if (!last && elapsed_ns < LONG_ENOUGH && samples < ENOUGH_SAMPLES) return;
  /* Looking a line up is costly, and only another binary can change the answer. */
  if (last || !binaries->options->fixed_lines->len || advice->checked_files != binaries->files->len)
    advice->about_lines = check_lines(&(struct inquiry){binaries, last}, samples);
  advice->checked_files = binaries->files->len;
  advice->about_points = check_points(&(struct inquiry){binaries, last});
}
