/* The standard library and installed packages are libraries, except for the package that is itself
 * the program: the one named by -m, or those that an installed command imports. */
#include "conductor/languages/process.h"
#include "debuginfo/scope/packages.h"

static void add_name(struct language_memory *memory, const char *module) {
  g_hash_table_add(memory->names, g_strndup(module, strcspn(module, ".")));
}

static bool is_installed_command(const char *script) {
  g_autofree char *folder = g_path_get_dirname(script);
  g_autofree char *neighbour = g_build_filename(folder, "python3", NULL);
  return g_str_has_suffix(folder, "/.local/bin") || !strcmp(folder, "/usr/local/bin") ||
         !strcmp(folder, "/usr/sbin") || g_file_test(neighbour, G_FILE_TEST_EXISTS);
}

/* A launcher does little but import its package, by name or through setuptools. */
static void add_launched_packages(struct language_memory *memory, const char *script) {
  enum { LARGEST_LAUNCHER_BYTES = 4096 };
  g_autofree char *text = NULL;
  size_t size = 0;
  if (!is_installed_command(script) || !g_file_test(script, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(script, &text, &size, NULL) || size > LARGEST_LAUNCHER_BYTES)
    return;
  g_autoptr(GRegex) import =
      g_regex_new("^\\s*(?:from|import) +(?!pkg_resources|importlib_metadata)(\\w+)"
                  "|^__requires__ = .(\\w+)",
                  G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(import, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_expand_references(match, "\\1\\L\\2", NULL);
    g_hash_table_add(memory->names, g_strconcat("-packages/", name, NULL));
  }
}

static void read_command(struct language_memory *memory, int pid, char **words) {
  for (char **word = words + 1; *word; word++) {
    if (**word != '-') {
      g_autofree char *script = process_path(pid, *word);
      g_autofree char *package = python_library_of(script);
      if (package) add_name(memory, package);
      add_launched_packages(memory, script);
      return;
    }
    /* Options may be run together, and the value of one follows it or is the next word. */
    const char *option = (*word)[1] == '-' ? NULL : strpbrk(*word, "cmWX");
    if (!option) continue;
    const char *value = option[1] ? option + 1 : *++word;
    if (value && *option == 'm') add_name(memory, value);
    if (!value || *option == 'm' || *option == 'c') return;
  }
}

void python_locate(struct language_memory *memory, int pid, struct script_function *function) {
  g_auto(GStrv) command = process_command_once(memory, pid);
  if (command) read_command(memory, pid, command);
  function->is_library = *function->file == '<'; /* <string>, <frozen os> */
  if (function->is_library) return;
  process_resolve_file(memory, pid, function);
  g_autofree char *package = python_library_of(function->file);
  if (!package) return;
  g_autofree char *installed = g_strconcat("-packages/", package, NULL);
  bool launched =
      g_hash_table_contains(memory->names, installed) && strstr(function->file, installed);
  function->is_library = !launched && !g_hash_table_contains(memory->names, package);
}
