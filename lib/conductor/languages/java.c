/* A class names its source only as "package/File.java", so that is sought in the folders around the
 * program. The JDK is a library, and once some source is found, so is every class without any. */
#include "conductor/languages/process.h"
#include "debuginfo/scope/scope.h"
#include "debuginfo/scope/source_path.h"

enum { MOST_ENTRIES_SEARCHED = 20000 };

static bool has_any(const char *text, gboolean (*has)(const char *, const char *),
                    const char *const *parts) {
  for (; *parts; parts++)
    if (has(text, *parts)) return true;
  return false;
}

/* Adds the paths of source files to `sources`, the nearest first. */
static void search(GHashTable *sources, const char *root) {
  static const char *const endings[] = {".java", ".kt", ".scala", ".groovy", ".clj", NULL};
  GQueue folders = G_QUEUE_INIT;
  g_queue_push_tail(&folders, g_strdup(root));
  for (int entries = 0; entries < MOST_ENTRIES_SEARCHED && folders.length;) {
    g_autofree char *path = g_queue_pop_head(&folders);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder)); entries++) {
      if (has_any(name, g_str_has_suffix, endings))
        g_hash_table_add(sources, g_build_filename(path, name, NULL));
      else if (!strchr(name, '.') && strcmp(name, "node_modules") != 0)
        g_queue_push_tail(&folders, g_build_filename(path, name, NULL));
    }
  }
  g_queue_clear_full(&folders, g_free);
}

/* The working folder, and those of the class path, the jar or the source file. */
static void search_around(struct language_memory *memory, int pid, char **command) {
  g_autofree char *joined = g_strjoinv(":", command + 1);
  g_auto(GStrv) words = g_strsplit(joined, ":", -1);
  g_autofree char *here = process_path(pid, ".");
  if (strcmp(here, "/") != 0) search(memory->names, here);
  for (char **word = words; *word; word++) {
    bool is_folder = g_file_test(*word, G_FILE_TEST_IS_DIR);
    if (!g_path_is_absolute(*word) || g_str_has_prefix(*word, here) ||
        !(is_folder || g_str_has_suffix(*word, ".java")))
      continue;
    g_autofree char *folder = is_folder ? g_strdup(*word) : g_path_get_dirname(*word);
    if (strcmp(folder, "/") != 0) search(memory->names, folder);
  }
}

static gboolean ends_with(void *path, G_GNUC_UNUSED void *value, void *tail) {
  return path_ends_with(path, tail);
}

void java_locate(struct language_memory *memory, int pid, struct script_function *function) {
  static const char *const platform[] = {"java/",   "javax/", "jdk/",     "sun/",    "com/sun/",
                                         "kotlin/", "scala/", "clojure/", "groovy/", NULL};
  g_auto(GStrv) command = process_command_once(memory, pid);
  if (command) search_around(memory, pid, command);
  function->is_library = has_any(function->file, g_str_has_prefix, platform);
  if (function->is_library) return;
  g_autofree char *named = function->file;
  function->file = source_path_map(memory->source_maps, named);
  bool found = g_path_is_absolute(function->file);
  const char *path = found ? NULL : g_hash_table_find(memory->names, ends_with, named);
  if (path) {
    g_free(function->file);
    function->file = g_strdup(path);
  }
  function->is_library = !found && !path && memory->found_source;
  memory->found_source |= found || path;
}
