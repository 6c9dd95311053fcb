#include "common/change.h"

#include "common/error.h"
#include "common/numbering.h"

#define EVERYTHING "everything"

static bool parse_line(const char *text, uint32_t *line) {
  guint64 number = 0;
  bool parsed = g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &number, NULL);
  *line = (uint32_t)number;
  return parsed;
}

static bool parse_lines(const char *text, struct code_name *name) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  return parse_line(ends[0], &name->first_line) &&
         parse_line(ends[1] ?: ends[0], &name->last_line) && name->first_line <= name->last_line;
}

static bool parse_code(const char *text, struct code_name *name) {
  while (g_str_has_prefix(text, "./")) text += 2;
  const char *colon = strrchr(text, ':');
  if (colon && colon > text && g_ascii_isdigit(colon[1])) {
    name->path = g_strndup(text, (gsize)(colon - text));
    return parse_lines(colon + 1, name);
  }
  *name = (struct code_name){g_strdup(text), 0, UINT32_MAX, function_name_new(text)};
  return *text;
}

static bool parse_part(const char *text, bool first, struct change *change) {
  if (g_str_has_prefix(text, first ? "thread:" : "thread=")) {
    if (change->thread) return false;
    change->thread = g_strdup(text + strlen("thread:"));
    return *change->thread;
  }
  if (first) return !strcmp(text, EVERYTHING) || parse_code(text, &change->code);
  return code_name_is_empty(&change->caller) &&
         parse_code(text + strlen("caller="), &change->caller);
}

static bool parse_change(const char *text, struct change *change, GError **error) {
  const char *equals = strrchr(text, '=');
  g_autofree char *number = g_strstrip(g_strdelimit(g_strdup(equals ? equals + 1 : ""), "%", ' '));
  guint64 percent = 0;
  if (!equals || !g_ascii_string_to_unsigned(number, 10, 0, 100, &percent, NULL))
    return FAIL(error,
                "\"%s\" does not say how much faster.\nEnd it with the share of its time that "
                "goes, a whole number from 0 to 100, as in --faster parse.c:88=50.",
                text);
  change->percent = (uint32_t)percent;
  change->target = g_strndup(text, (gsize)(equals - text));
  g_auto(GStrv) parts = g_regex_split_simple("@(?=caller=|thread=)", change->target, 0, 0);
  bool valid = parts && *parts && !strchr(text, '\n');
  for (char **part = parts; valid && *part; part++)
    valid = parse_part(*part, part == parts, change);
  return valid || FAIL(error,
                       "\"%s\" is not a target.\nWrite FILE:LINE, FILE:FIRST-LAST, FILE, FOLDER/, "
                       "FUNCTION, thread:NAME or " EVERYTHING ", then @caller=FUNCTION or "
                       "@thread=NAME if need be.",
                       change->target);
}

static void finish_code(struct code_name *name) {
  g_free(name->path);
  if (name->function) function_name_free(name->function);
}

static void finish_change(void *entry) {
  struct change *change = entry;
  g_free(change->target);
  g_free(change->thread);
  finish_code(&change->code);
  finish_code(&change->caller);
}

/* All of the change but its code, as a new string. */
static char *describe_sort(const struct change *change) {
  const char *rest =
      code_name_is_empty(&change->code) ? change->target : strchr(change->target, '@');
  return g_strdup_printf("%u%s", change->percent, rest ?: "");
}

GArray *changes_parse(char *const *texts, GError **error) {
  g_autoptr(GArray) changes = g_array_new(FALSE, TRUE, sizeof(struct change));
  g_array_set_clear_func(changes, finish_change);
  g_autoptr(GHashTable) sorts = names_new();
  for (; *texts; texts++) {
    g_array_set_size(changes, changes->len + 1);
    if (!g_utf8_validate(*texts, -1, NULL)) {
      (void)FAIL(error, "a target of --faster is not UTF-8.\nName it as the report does.");
      return NULL;
    }
    struct change *change = &g_array_index(changes, struct change, changes->len - 1);
    if (!parse_change(*texts, change, error)) return NULL;
    g_autofree char *sort = describe_sort(change);
    change->sort = names_number(sorts, sort, g_hash_table_size(sorts));
  }
  return g_steal_pointer(&changes);
}

/* A name with a slash may be a folder on the way to the file. */
static bool path_covers(const char *name, const char *file) {
  size_t length = strlen(name);
  bool may_be_folder = strchr(name, '/');
  for (const char *found = file; (found = strstr(found, name)); found++) {
    bool starts = found == file || (*name != '/' && found[-1] == '/');
    bool ends =
        !found[length] || (may_be_folder && (found[length] == '/' || name[length - 1] == '/'));
    if (starts && ends) return true;
  }
  return false;
}

bool code_name_has_line(const struct code_name *name, const char *file, uint32_t line) {
  return name->path && name->first_line <= line && line <= name->last_line &&
         path_covers(name->path, file);
}

bool code_name_has_function(const struct code_name *name, const char *function) {
  return name->function && *function && function_name_covers(name->function, function);
}
