#include "analysis/predict/warnings.h"

#include "analysis/hotspots/hotspots.h"
#include "analysis/predict/gain.h"
#include "analysis/predict/percentiles.h"

enum { FEWEST_VISITS = 12 };
#define SHORTEST_RUN (150 * MILLISECOND)

const char *verdict_text(enum verdict verdict) {
  static const char *const texts[] = {[VERDICT_WORTH_IT] = "worth speeding up",
                                      [VERDICT_NO_EFFECT] = "no effect",
                                      [VERDICT_HARMFUL] = "harmful",
                                      [VERDICT_UNSURE] = "not enough data",
                                      [VERDICT_SMALL_GAIN] = "small gain"};
  return texts[verdict];
}

const char *doubt_text(enum doubt doubt) {
  switch (doubt) {
  case DOUBT_SPINNING:
    return "Threads wait by spinning, where causal cannot see who wakes whom, so gains may be "
           "understated. Mark the loop with CAUSAL_WAIT_BEGIN and CAUSAL_WAIT_END, and the store "
           "that ends it with CAUSAL_WAKE.";
  case DOUBT_UNSEEN_WAITS:
    return "Threads block in calls that causal does not wrap, such as inline futex calls or page "
           "faults, so figures are less exact. Mark such waits with CAUSAL_WAIT_BEGIN and "
           "CAUSAL_WAIT_END.";
  case DOUBT_PACED:
    return "A loop keeps to deadlines on the real clock, which pauses do not slow, so gains may be "
           "overstated. Profile it running flat out, or pace it with relative sleeps.";
  case DOUBT_OUTSIDE:
    return "The program waits for a process outside the run, which pauses do not slow, so gains "
           "may be overstated. Profile it for longer under steady load, so that causal turns to "
           "real slowdowns.";
  case DOUBT_IO_URING:
    return "The program uses io_uring, whose work in the kernel pauses do not slow, so gains may "
           "be overstated. Profile it with its epoll back end, if it has one.";
  case DOUBT_CONTENTION:
    return "Threads fight over a lock that is held for less than a few microseconds. Removing "
           "that contention may gain more than predicted: see `causal hotspots --off-cpu`.";
  case DOUBT_LOAD:
    return "Other load shared the program's cores, so figures are less exact, and are for a "
           "machine with that load. Profile with nothing else running.";
  }
  return "";
}

G_GNUC_PRINTF(2, 3) static void warn(GPtrArray *warnings, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (g_ptr_array_find_with_equal_func(warnings, text, g_str_equal, NULL))
    g_free(text);
  else
    g_ptr_array_add(warnings, text);
}

struct overview {
  double wall_ns;
  bool explained; /* a note already says why no line was tested */
  bool recorded;  /* by causal, as opposed to imported stacks */
};

/* The line in scope at which threads waited longest for a lock, as FILE:LINE; or NULL. */
static char *most_awaited_lock(const GPtrArray *runs) {
  char *place = NULL;
  duration_ns longest_ns = 0;
  for (guint r = 0; r < runs->len; r++) {
    const struct run *run = runs->pdata[r];
    for (guint i = 0; i < run->samples->len; i++) {
      const struct sample *sample = RUN_AT(run, samples, sample, i);
      if (!sample->object || !(sample->flags & DOUBT_CONTENTION) || sample->time_ns <= longest_ns)
        continue;
      for (uint32_t at = sample->stack; at != NO_INDEX;
           at = RUN_AT(run, stacks, stack, at)->caller) {
        const struct frame *frame =
            RUN_AT(run, frames, frame, RUN_AT(run, stacks, stack, at)->frame);
        if (!frame->in_scope || is_wait_wrapper(file_path(run, frame->file), frame->inlined))
          continue;
        g_autofree char *file = g_path_get_basename(file_path(run, frame->file));
        g_free(place);
        place = g_strdup_printf("%s:%u", file, frame->line);
        longest_ns = sample->time_ns;
        break;
      }
    }
  }
  return place;
}

static void explain_doubts(GPtrArray *warnings, const struct point_prediction *point) {
  const struct model *model = point->model;
  uint32_t doubts = model->doubts;
  for (guint i = 0; i < point->lines->len; i++)
    doubts |= AT(point->lines, line_prediction, i)->doubts;
  for (uint32_t doubt = 1; doubt <= DOUBT_LAST; doubt *= 2) {
    if (!(doubts & doubt)) continue;
    g_autofree char *lock =
        doubt == DOUBT_CONTENTION ? most_awaited_lock(model->tests->contexts->runs) : NULL;
    warn(warnings, "%s%s%s%s", doubt_text(doubt), lock ? " The lock is taken at " : "", lock ?: "",
         lock ? "." : "");
  }
  if (4 * model->windows.flawed > model->windows.all->len)
    warn(warnings,
         "%u windows of \"%s\" were left out, because samples were lost or the machine stalled in "
         "them. Profile with nothing else running.",
         model->windows.flawed, point->name);
}

/* Returns whether the point has a figure for anything. */
static bool explain_arms(GPtrArray *warnings, const struct point_prediction *point) {
  const struct model *model = point->model;
  bool tested = false;
  for (guint i = 0; i < model->arms_of->len; i++) {
    const GArray *arms = model->arms_of->pdata[i];
    const char *changes = AT(model->tests->all, tested, i)->changes;
    tested |= arms != NULL;
    if (!arms || !*changes) continue;
    struct estimate saved = arm_estimate(model, AT(model->windows.arms, arm, INDEX_AT(arms, 0)));
    g_autofree char *text = g_strdelimit(g_strdup(changes), "\n", ' ');
    warn(warnings,
         "The run tested %s: it saves %.1f%% (%.1f to %.1f) of \"%s\". See `causal whatif`.", text,
         saved.value, saved.low, saved.high, point->name);
  }
  return tested;
}

/* As a server's requests are both a point of throughput and a flow. */
static bool is_also_flow(const struct predictions *predictions, const char *name) {
  for (guint i = 0; i < predictions->points->len; i++) {
    const struct point_prediction *point = AT(predictions->points, point_prediction, i);
    if (point->kind == POINT_FLOW && !strcmp(point->name, name)) return true;
  }
  return false;
}

/* Whether some figure that matters rests on a group. */
static bool leans_on_groups(const struct point_prediction *point) {
  for (guint i = 0; i < point->lines->len; i++) {
    const struct line_prediction *line = AT(point->lines, line_prediction, i);
    if (line->basis == BASIS_GROUP && line->share >= NOTABLE_POINTS) return true;
  }
  return false;
}

static void explain_point(GPtrArray *warnings, const struct predictions *predictions,
                          const struct point_prediction *point, const struct overview *overview,
                          enum metric metric) {
  explain_doubts(warnings, point);
  if (metric != METRIC_MEAN && !is_also_flow(predictions, point->name))
    warn(warnings,
         "\"%s\" is not a flow, so it has no percentiles, and its figures are for the mean. Mark "
         "requests with CAUSAL_FLOW_BEGIN and CAUSAL_FLOW_END.",
         point->name);
  if (metric > METRIC_P50 && point->kind == POINT_FLOW && leans_on_groups(point))
    warn(warnings,
         "A few requests set the tail of \"%s\". If code runs mainly in those, a figure that rests "
         "on its group is far too low. Test such code with `causal run --faster`.",
         point->name);
  if (explain_arms(warnings, point)) return;
  if (!point->visits)
    warn(warnings,
         "The point \"%s\" was never reached. Give the program work that passes it, or move it.",
         point->name);
  else if (point->visits < FEWEST_VISITS && !point->is_work)
    warn(warnings,
         "The point \"%s\" had too few visits (%" G_GINT64_FORMAT ") for an experiment. Run "
         "longer, repeat with -n, or move it into a loop that turns more often.",
         point->name, point->visits);
  else if (metric != METRIC_MEAN && point->kind == POINT_FLOW)
    warn(warnings,
         "Too few requests of \"%s\" for that percentile: each experiment needs at least "
         "%" G_GINT64_FORMAT ". Run longer, or name the lines with --fixed-line.",
         point->name, percentile_requests_needed(metric_quantile(metric)));
  else if (overview->wall_ns < SHORTEST_RUN && !overview->explained)
    warn(warnings, "The run was too short (%.0f ms) to finish an experiment. Repeat it with -n 50.",
         overview->wall_ns / MILLISECOND);
  else if (!overview->explained)
    warn(warnings,
         "No experiment saw whole periods of \"%s\": its visits are too rare, or come in one "
         "burst. Run longer, repeat with -n, or use --end-to-end.",
         point->name);
}

/* A job's name may serve many launches. Of its runs on the host of `first`, the one that began
 * nearest to `run`. */
static const struct run *launched_with(const GPtrArray *runs, const struct run *first,
                                       const struct run *run) {
  double began_ns = (double)run->started_unix_ns;
  for (guint r = 0; r < runs->len; r++) {
    const struct run *other = runs->pdata[r];
    if (fabs((double)other->started_unix_ns - began_ns) <
            fabs((double)first->started_unix_ns - began_ns) &&
        other->totals.finished && !strcmp(other->host, first->host) &&
        !strcmp(other->job, first->job))
      first = other;
  }
  return first;
}

/* Ranks start together and end together, so a host that is late at both has a clock that is off. */
static void compare_clocks(GPtrArray *warnings, const GPtrArray *runs) {
  g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint r = 0; r < runs->len; r++) {
    const struct run *run = runs->pdata[r], *first = g_hash_table_lookup(firsts, run->job);
    if (!*run->job || !run->totals.finished) continue;
    if (!first) g_hash_table_insert(firsts, (void *)run->job, (void *)run);
    if (!first || !strcmp(first->host, run->host)) continue;
    first = launched_with(runs, first, run);
    double start_ns = (double)run->started_unix_ns - (double)first->started_unix_ns;
    double end_ns = start_ns + (double)run->totals.wall_ns - (double)first->totals.wall_ns;
    double apart_ns = start_ns * end_ns > 0 ? MIN(fabs(start_ns), fabs(end_ns)) : 0;
    if (apart_ns <= JOB_SETTLING) continue;
    warn(warnings,
         "The clocks of %s and %s seem to be %.0f ms apart, so their experiments were out of step, "
         "and gains are understated. Set the clocks by NTP or PTP, to within %.0f ms.%s",
         first->host, run->host, apart_ns / MILLISECOND, (double)JOB_SETTLING / MILLISECOND,
         apart_ns > (double)run->totals.wall_ns ? " If these were two launches, all is well." : "");
    return;
  }
}

/* A timer samples at the kernel's ticks, so a loop in step with them is always met at one place. */
static void compare_samples(GPtrArray *warnings, const struct contexts *contexts) {
  double all_ns = 0;
  for (guint i = 0; i < contexts->kinds->len; i++)
    all_ns += AT(contexts->kinds, pooled_kind, i)->worked_ns;
  for (guint i = 0; i < contexts->kinds->len; i++) {
    const struct pooled_kind *kind = AT(contexts->kinds, pooled_kind, i);
    if (kind->worked_ns < MAX(all_ns / 4, SECOND / 4.0) ||
        MAX(kind->sampled_ns, kind->worked_ns) < 1.75 * MIN(kind->sampled_ns, kind->worked_ns))
      continue;
    warn(warnings,
         "The thread \"%s\" worked for %.1f s, but its samples come to %.1f s, so its lines' "
         "figures are off. It may keep step with the kernel's ticks: change its period a little, "
         "or allow perf events, as `causal doctor` explains.",
         kind->name, kind->worked_ns / SECOND, kind->sampled_ns / SECOND);
  }
}

GPtrArray *predict_warnings(const GPtrArray *runs, const struct predictions *predictions,
                            enum metric metric) {
  GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
  struct overview overview = {0};
  bool said_no_point = false;
  for (guint r = 0; r < runs->len; r++) {
    const struct run *run = runs->pdata[r];
    overview.wall_ns += (double)run->totals.wall_ns;
    overview.recorded |= run->origin != ORIGIN_FOLDED;
    for (guint i = 0; i < run->notes->len; i++) {
      const struct note *note = RUN_AT(run, notes, note, i);
      bool about_points = g_str_has_prefix(note->code, "no-point");
      if (!strcmp(note->code, NOTE_GUIDED) || (about_points && predictions->points->len)) continue;
      g_autofree char *text = note_as_it_stands(runs, run, note);
      if (!text) continue;
      warn(warnings, "%s", text);
      said_no_point |= about_points;
      overview.explained |= g_str_has_prefix(note->code, "no-");
    }
  }
  compare_clocks(warnings, runs);
  compare_samples(warnings, predictions->contexts);
  for (guint i = 0; i < predictions->points->len; i++)
    explain_point(warnings, predictions,
                  &g_array_index(predictions->points, struct point_prediction, i), &overview,
                  metric);
  if (predictions->points->len || said_no_point) return warnings;
  if (!runs->len)
    warn(warnings, "The profile holds no run. Record one with `causal run --- PROGRAM`.");
  else if (overview.recorded)
    warn(warnings, "No progress point was reached, so nothing can be predicted. Add "
                   "CAUSAL_PROGRESS, or run with --progress FUNCTION or --end-to-end.");
  else
    warn(warnings, "Stacks alone hold no experiments, so nothing can be predicted. Record a "
                   "profile with `causal run --- PROGRAM`.");
  return warnings;
}
