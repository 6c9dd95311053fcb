#include "conductor/messages/named_points_advice.h"

#include "conductor/languages/warnings.h"
#include "conductor/messages/notes.h"
#include "conductor/patch/detours.h"
#include "conductor/points/probes.h"
#include "debuginfo/search/similar.h"

/* By then a script has started its program, and that has loaded its libraries. */
#define LONG_UNFOUND (3 * SECOND)
#define SHORTEST_JUDGED_RUN (500 * MILLISECOND)
/* The cost of visits is known only roughly, so beyond this share of the time its error shows. */
#define HOT_SHARE 0.25
enum { MOST_PROBES_NAMED = 8, CALLS_PER_UNTIMED = 100 };

static void list_probes(GPtrArray *names, struct debuginfo *info) {
  g_autoptr(GArray) probes = probes_list(info);
  for (guint i = 0; i < probes->len && names->len < MOST_PROBES_NAMED; i++) {
    const struct probe *probe = &g_array_index(probes, struct probe, i);
    g_autofree char *name = g_strdup_printf("usdt:%s:%s", probe->provider, probe->name);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
}

/* Functions like `wanted` or, without it, probes. A new sentence with a space before it, or "". */
static char *suggest_names(const struct named_points *named, const char *wanted) {
  g_autoptr(GArray) similar = similar_names_new();
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  for (uint32_t i = 0; i < STAGE_MODULES; i++) {
    struct debuginfo *info =
        named->searched[i] ? binaries_open_module(named->binaries, i, true) : NULL;
    if (info && wanted) similar_names_add(similar, info, wanted);
    if (info && !wanted) list_probes(names, info);
    debuginfo_close(info);
  }
  for (guint i = 0; i < similar->len; i++)
    g_ptr_array_add(names, g_strdup(g_array_index(similar, struct similar_name, i).name));
  if (!names->len) return g_strdup("");
  g_ptr_array_add(names, NULL);
  g_autofree char *list = g_strjoinv(" or ", (char **)names->pdata);
  return g_strdup_printf(" Did you mean %s?", list);
}

static void explain_missing(const struct named_points *named, const struct named_point *point,
                            bool last) {
  struct run *run = named->binaries->run;
  const char *when = last ? "" : " in its first seconds";
  const char *for_scripts = languages_advise_on_point(&named->binaries->stage->languages);
  if (!point->found && point->nearest_line) {
    note_add(run, "no-code-at-point",
             "%s has no code to count visits at: it is blank, a declaration, or was optimised "
             "away. Try --progress %s:%u, the nearest line that has some.",
             point->spec.subject, point->line.file, point->nearest_line);
  } else if (!point->found && point->spec.form != FORM_PROBE && for_scripts) {
    note_add(run, "no-such-point", "Nothing that the program loaded%s has \"%s\". %s", when,
             point->spec.subject, for_scripts);
  } else if (!point->found && point->line.file) {
    note_add(run, "no-such-point",
             "No binary that the program loaded%s was built from \"%s\". Give --progress a "
             "trailing part of the path as the compiler saw it, and build that file with -g.",
             when, point->line.file);
  } else if (!point->found && point->spec.form == FORM_PROBE) {
    g_autofree char *suggestion = suggest_names(named, NULL);
    note_add(run, "no-such-point",
             "No binary that the program loaded%s has a USDT probe called \"%s\".%s `readelf -n` "
             "lists the probes of a binary.",
             when, point->spec.subject, suggestion);
  } else {
    const char *function = point->found ? point->spec.caller : point->spec.subject;
    g_autofree char *suggestion = suggest_names(named, function);
    note_add(run, "no-such-point",
             "No binary that the program loaded%s has a function called \"%s\".%s A stripped "
             "binary needs its debug package; `causal points` suggests functions to count.",
             when, function, suggestion);
  }
}

static int64_t visits_to(const struct named_points *named, const struct named_point *point) {
  const struct run *run = named->binaries->run;
  const char *name = named->sites.shared->named[point->index].name;
  int64_t visits = 0;
  for (guint i = 0; i < run->points->len; i++) {
    const struct point *known = RUN_AT(run, points, point, i);
    size_t compared = known->kind == POINT_FLOW ? STAGE_FLOW_NAME_BYTES : STAGE_NAME_BYTES;
    if (!strncmp(known->name, name, compared - 1)) visits = MAX(known->visits, known->begins);
  }
  return visits;
}

static void warn_if_hot(const struct named_points *named, struct named_point *point,
                        duration_ns elapsed_ns) {
  int64_t visits = visits_to(named, point);
  double visit_ns = (double)named_point_visit_ns(point, &named->sites);
  double share = (double)visits * visit_ns / (double)ns_max(elapsed_ns, 1);
  if (point->said_hot || elapsed_ns < SHORTEST_JUDGED_RUN || share < HOT_SHARE) return;
  point->said_hot = true;
  note_add(named->binaries->run, "hot-point",
           "\"%s\" is visited %.0f times a second, and a visit costs about %.0f ns: %.0f%% of a "
           "core. The program is slowed, and the figures are rough. Name a point that is visited "
           "less often; `causal points` suggests some.",
           point->name, (double)visits * SECOND / (double)elapsed_ns, visit_ns, 100 * share);
}

/* Returns whether there was a refusal to explain. */
static bool explain_refusal(const struct named_points *named, const struct named_point *point) {
  struct site_tally tally = sites_tally(&named->sites, point->sites);
  int refusal = tally.refusal ?: named->sites.breakpoints->cost.failure;
  bool needs_patch = point->spec.form == FORM_LATENCY || point->spec.caller;
  if (!tally.patch_refusal || !(refusal || needs_patch)) return false;
  g_autofree char *more =
      needs_patch ? g_strdup("A breakpoint can neither time a call nor tell its caller.")
                  : breakpoints_explain(refusal);
  bool partly = tally.patchings || tally.hits;
  note_add(named->binaries->run, partly ? "point-undercounted" : "no-breakpoints",
           "%s to \"%s\" cannot be counted. %s %s Try a line or a function near it, or call:NAME.",
           partly ? "Some visits" : "Visits", point->name, detours_explain(tally.patch_refusal),
           more);
  return true;
}

static void explain_unvisited(struct run *run, const struct named_point *point) {
  const struct point_spec *spec = &point->spec;
  if (spec->program || spec->thread || spec->caller)
    note_add(run, "no-visits",
             "\"%s\" was never reached within its limits. Try it without them; `causal hotspots` "
             "shows the names of threads and callers.%s",
             point->name,
             spec->caller ? " Only the direct caller counts, and a tail call hides it." : "");
  else if (spec->form == FORM_CALL)
    note_add(run, "no-visits",
             "\"%s\" was never reached: calls that libc makes by itself, as printf does, are not "
             "seen. Try --progress %s, or see what `causal points` suggests.",
             point->name, spec->subject);
  else
    note_add(run, "no-visits",
             "\"%s\" was found but never reached. Give the program work that gets there, or name "
             "another point; `causal points` suggests some.",
             point->name);
}

static void conclude(const struct named_points *named, const struct named_point *point) {
  struct run *run = named->binaries->run;
  uint64_t untimed = LOAD(named->sites.shared->named[point->index].untimed);
  uint64_t visits = (uint64_t)visits_to(named, point);
  if (untimed > visits / CALLS_PER_UNTIMED)
    note_add(run, "calls-untimed",
             "%" G_GUINT64_FORMAT
             " calls of \"%s\" were not timed: they ended by an exception or a jump, or returned "
             "to code that was not patched, such as generated code or causal's own wrapper. The "
             "latency is that of the rest.",
             untimed, point->spec.subject);
  else if (!visits && (point->sites->len ||
                       LOAD(named->binaries->stage->languages.points[point->index].found) ||
                       point->spec.form == FORM_CALL || point->spec.caller))
    explain_unvisited(run, point);
}

static void hear_from_interpreters(const struct named_points *named, struct named_point *point) {
  const struct stage_script_point *script = &named->binaries->stage->languages.points[point->index];
  point->found |= LOAD(script->found);
  if (point->line.file) point->nearest_line = LOAD(script->nearest_line) ?: point->nearest_line;
}

void named_points_advise(struct named_points *named, duration_ns elapsed_ns, bool last) {
  if (!LOAD(named->binaries->stage->status.images)) return;
  for (guint i = 0; i < named->points->len; i++) {
    struct named_point *point = named->points->pdata[i];
    hear_from_interpreters(named, point);
    bool missing =
        (!point->found && !visits_to(named, point)) || (point->spec.caller && !point->found_caller);
    if (missing && !point->said_missing && (last || elapsed_ns > LONG_UNFOUND)) {
      point->said_missing = true;
      explain_missing(named, point, last);
    }
    if (!explain_refusal(named, point) && last && !missing) conclude(named, point);
    warn_if_hot(named, point, elapsed_ns);
  }
}
