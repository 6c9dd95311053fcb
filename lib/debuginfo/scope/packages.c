#include "debuginfo/scope/packages.h"

#include <glib.h>
#include <jansson.h>

bool is_go_library(const char *path) {
  static const char pattern[] =
      "(^|/(go|golang|go-?1[^/]*|libexec|x64|arm64|GOROOT)/src/)(archive|bufio|bytes|cmp|compress|"
      "container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt|go|hash|html|"
      "image|index|internal|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|"
      "slices|sort|strconv|strings|structs|sync|syscall|testing|text|time|unicode|unique|weak)/"
      "|@v[0-9][^/]*/|(^|/)vendor/|(^|/)_cgo_[^/]*$";
  static GRegex *library;
  if (!g_str_has_suffix(path, ".go") && !g_str_has_suffix(path, ".s")) return false;
  if (g_once_init_enter(&library))
    g_once_init_leave(&library, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
  return g_regex_match(library, path, 0, NULL);
}

bool is_conda_library(const char *path) {
  const char *lib = strstr(path, "-packages/") ? NULL : g_strrstr(path, "/lib/");
  g_autofree char *records =
      lib ? g_strdup_printf("%.*s/conda-meta", (int)(lib - path), path) : NULL;
  return records && g_file_test(records, G_FILE_TEST_IS_DIR);
}

static char *top_level_name(const char *inside_folder) {
  return g_strndup(inside_folder, strcspn(inside_folder, "./,"));
}

/* pip notes where a package came from, unless that was an index (PEP 610). conda's packages keep
 * such notes too, of folders that are gone. */
static bool came_from_folder_here(const char *details_folder) {
  g_autofree char *path = g_build_filename(details_folder, "direct_url.json", NULL);
  json_t *origin = json_load_file(path, 0, NULL);
  const char *url = json_string_value(json_object_get(origin, "url"));
  g_autofree char *folder = url ? g_filename_from_uri(url, NULL, NULL) : NULL;
  json_decref(origin);
  return folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static void add_recorded_names(GHashTable *names, const char *details_folder) {
  g_autofree char *path = g_build_filename(details_folder, "RECORD", NULL), *record = NULL;
  if (!g_file_get_contents(path, &record, NULL, NULL)) return;
  g_auto(GStrv) lines = g_strsplit(record, "\n", -1);
  for (char **line = lines; *line; line++) g_hash_table_add(names, top_level_name(*line));
}

static GHashTable *list_own_packages(const char *site) {
  GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GDir) folder = g_dir_open(site, 0, NULL);
  for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *details = g_build_filename(site, name, NULL);
    if (g_str_has_suffix(name, ".dist-info") && came_from_folder_here(details))
      add_recorded_names(names, details);
  }
  g_hash_table_remove(names, "causal");
  return names;
}

static bool is_own_package(const char *site, const char *name) {
  static GMutex lock;
  static GHashTable *sites; /* a folder, to the set of the user's packages in it */
  g_mutex_lock(&lock);
  if (!sites) sites = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(sites, site))
    g_hash_table_insert(sites, g_strdup(site), list_own_packages(site));
  bool own = g_hash_table_contains(g_hash_table_lookup(sites, site), name);
  g_mutex_unlock(&lock);
  return own;
}

char *python_library_of(const char *path) {
  static const char pattern[] = "^(.*?/(?:site|dist)-packages)/(.+)"
                                "|^.*/lib(?:64)?/python3\\.[0-9]+t?/(.+)";
  static GRegex *library;
  if (g_once_init_enter(&library))
    g_once_init_leave(&library, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
  g_auto(GStrv) parts = g_regex_split(library, path, 0);
  if (g_strv_length(parts) < 3) return NULL;
  const char *site = parts[1];
  g_autofree char *name = top_level_name(parts[*site ? 2 : 3]);
  return *site && is_own_package(site, name) ? NULL : g_steal_pointer(&name);
}
