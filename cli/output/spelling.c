#include "output/spelling.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>

char *terminal_duration(double nanoseconds) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  double value = nanoseconds;
  size_t unit = 0;
  for (; unit + 1 < G_N_ELEMENTS(units) && fabs(value) >= 999.5; unit++) value /= 1000;
  int decimals = value == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);
  return g_strdup_printf("%.*f %s", decimals, value, units[unit]);
}

/* The bracket that closes the template arguments at `at`, or NULL if none start there. */
static const char *end_of_arguments(const char *start, const char *at) {
  bool follows_name = at > start && (g_ascii_isalnum(at[-1]) || at[-1] == '_');
  if (*at != '<' || !follows_name || (at - start >= 8 && !strncmp(at - 8, "operator", 8)))
    return NULL;
  for (int depth = 0; *at; at++) {
    depth += (*at == '<') - (*at == '>' && at[-1] != '-');
    if (!depth) return at;
  }
  return NULL;
}

char *brief_function_name(const char *function) {
  GString *brief = g_string_new(NULL);
  for (const char *at = function; *at; at++) {
    const char *end = end_of_arguments(function, at);
    g_string_append_c(brief, *at);
    if (end) g_string_append_c(brief, *(at = end));
  }
  g_string_replace(brief, "(anonymous namespace)::", "", 0);
  return g_string_free(brief, FALSE);
}

const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

char *runs_text(int64_t runs, int64_t launches) {
  if (launches <= runs) return g_strdup_printf("%" PRId64 " run%s", runs, plural(runs));
  if (runs == 1) return g_strdup_printf("%" PRId64 " launches", launches);
  return g_strdup_printf("%" PRId64 " launches in %" PRId64 " runs", launches, runs);
}

char *terminal_short_path(const char *path) {
  g_autofree char *directory = g_get_current_dir();
  size_t length = strlen(directory);
  if (g_str_has_prefix(path, directory) && path[length] == '/')
    return text_printable(path + length + 1);
  const char *last = strrchr(path, '/');
  const char *before = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
  return text_printable(before && before != path ? before + 1 : path);
}

char *terminal_location(const char *path, uint32_t line) {
  g_autofree char *shown = terminal_short_path(path);
  return line ? g_strdup_printf("%s:%u", shown, line) : g_steal_pointer(&shown);
}
