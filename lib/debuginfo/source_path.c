#include "debuginfo/source_path.h"

#include <glib.h>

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

char *source_path_join(const char *folder, const char *name) {
  g_autofree char *path =
      *name != '/' && folder && *folder ? g_strconcat(folder, "/", name, NULL) : g_strdup(name);
  if (*path != '/') return normalise_relative(path);
  /* GLib would keep two leading slashes. */
  return g_canonicalize_filename(path + strspn(path, "/") - 1, "/");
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
