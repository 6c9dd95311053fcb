#include "whatif/unsampled.h"

#include "analysis/predict/crews.h"
#include "support.h"

static char *thread_cure(const struct contexts *contexts, const char *name) {
  for (guint i = 0; i < contexts->kinds->len; i++)
    if (kind_has_name(contexts, i, name)) return NULL;
  g_autoptr(GString) names = g_string_new(NULL);
  for (uint32_t crew = 0; crew < contexts->crew_count; crew++)
    if (*crew_name(contexts, crew))
      g_string_append_printf(names, "%s\"%s\"", names->len ? ", " : "", crew_name(contexts, crew));
  return names->len ? g_strdup_printf("The kinds of thread are %s.", names->str) : NULL;
}

/* The sampled line in the file or folder `path` that is nearest to `line`, or NULL. */
static const struct subject *nearest_line(const struct contexts *contexts, char *path,
                                          uint32_t line) {
  const struct code_name whole = {path, 0, UINT32_MAX};
  const struct subject *nearest = NULL;
  for (guint i = 0; i < contexts->subjects->len; i++) {
    const struct subject *subject = AT(contexts->subjects, subject, i);
    if (subject->kind == TARGET_LINE && subject->contexts->len &&
        code_name_has_line(&whole, subject->file, subject->line) &&
        (!nearest || llabs((int64_t)subject->line - line) < llabs((int64_t)nearest->line - line)))
      nearest = subject;
  }
  return nearest;
}

static char *code_cure(const struct contexts *contexts, const struct code_name *code) {
  if (!code->path) return NULL;
  const struct subject *nearest = nearest_line(contexts, code->path, code->first_line);
  if (nearest && (nearest->line < code->first_line || nearest->line > code->last_line))
    return g_strdup_printf("The nearest line with time of its own is %s:%u. For a line that calls "
                           "your own code, write FUNCTION@caller=%s:%u.",
                           code->path, nearest->line, code->path, code->first_line);
  g_autofree char *folder = g_strconcat(code->path, "/", NULL);
  if (!nearest && code->function && nearest_line(contexts, folder, 0))
    return g_strdup_printf("For the folder, write %s with its slash.", folder);
  if (!nearest && g_str_has_prefix(code->path, "../"))
    return g_strdup("Give a trailing part of the path, without \"../\".");
  if (strstr(code->path, " > ")) return g_strdup("For a call path, write FUNCTION@caller=CALLER.");
  return NULL;
}

static char *cure_for(const struct contexts *contexts, const struct change *change) {
  char *cure = change->thread ? thread_cure(contexts, change->thread) : NULL;
  if (!cure) cure = code_cure(contexts, &change->code);
  if (!cure && !contexts->kinds->len && !change->code.first_line)
    cure =
        g_strdup("This profile is of version 1 or imported, so it knows no threads or callers, and "
                 "only the functions that it tested. Name lines or a file, or add a new run.");
  return cure ?: g_strdup("`causal report` and `causal hotspots` name what ran.");
}

bool warn_of_unsampled(struct whatif_view *view, const struct contexts *contexts) {
  bool any = false;
  for (guint i = 0; i < view->changes->len; i++) any |= view->sampled[i];
  g_autoptr(GString) names = g_string_new(NULL);
  g_autofree char *cure = NULL;
  for (guint i = 0; i < view->changes->len; i++) {
    if (view->sampled[i]) continue;
    const struct change *change = AT(view->changes, change, i);
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", change->target);
    if (!cure) cure = cure_for(contexts, change);
  }
  if (!any)
    complain("no sample fell in %s.\n%s", names->str, cure);
  else if (cure)
    g_ptr_array_add(
        view->warnings,
        g_strdup_printf("No sample fell in %s, so that adds nothing. %s", names->str, cure));
  return any;
}
