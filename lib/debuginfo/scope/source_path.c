#include "debuginfo/scope/source_path.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

static char *normalise_relative(const char *path) {
  g_auto(GStrv) parts = g_strsplit(path, "/", -1);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **part = parts; *part; part++) {
    if (!**part || !strcmp(*part, ".")) continue;
    if (!strcmp(*part, "..") && kept->len && strcmp(kept->pdata[kept->len - 1], "..") != 0)
      g_ptr_array_remove_index(kept, kept->len - 1);
    else
      g_ptr_array_add(kept, *part);
  }
  g_ptr_array_add(kept, NULL);
  return g_strjoinv("/", (char **)kept->pdata);
}

bool paths_lead_to_one_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/* After a symbolic link, ".." is the parent of its target. */
static char *normalise_absolute(const char *path) {
  /* GLib would keep two leading slashes. */
  char *as_text = g_canonicalize_filename(path + strspn(path, "/") - 1, "/");
  const char *last = g_strrstr(path, "/../");
  if (!last || paths_lead_to_one_file(path, as_text)) return as_text;
  g_autofree char *folder = g_strndup(path, (size_t)(last - path) + strlen("/.."));
  g_autofree char *real = realpath(folder, NULL);
  if (!real) return as_text;
  g_free(as_text);
  return g_canonicalize_filename(last + strspn(last + strlen("/.."), "/") + strlen("/.."), real);
}

char *source_path_join(const char *folder, const char *name) {
  g_autofree char *path =
      *name != '/' && folder && *folder ? g_strconcat(folder, "/", name, NULL) : g_strdup(name);
  return *path == '/' ? normalise_absolute(path) : normalise_relative(path);
}

/* What follows `folder` in `path`, or NULL if `path` is not inside it. */
static const char *path_within(const char *folder, const char *path) {
  if (!*folder) return *path == '/' ? NULL : path;
  if (!g_str_has_prefix(path, folder)) return NULL;
  const char *rest = path + strlen(folder);
  return !*rest || *rest == '/' || rest[-1] == '/' ? rest + strspn(rest, "/") : NULL;
}

char *source_path_map(const char *const *maps, const char *path) {
  for (; maps && *maps; maps++) {
    const char *equals = strchr(*maps, '=');
    if (!equals) continue;
    g_autofree char *written = g_strndup(*maps, (gsize)(equals - *maps));
    g_autofree char *old = source_path_join(NULL, written);
    const char *rest = path_within(old, path);
    if (rest) return source_path_join(equals + 1, rest);
  }
  return g_strdup(path);
}
