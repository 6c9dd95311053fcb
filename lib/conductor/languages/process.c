#include "conductor/languages/process.h"

#include "debuginfo/scope/source_path.h"

char **process_command_once(struct language_memory *memory, int pid) {
  if (!g_hash_table_add(memory->processes, GINT_TO_POINTER(pid))) return NULL;
  g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid), *words = NULL;
  size_t size = 0;
  if (!g_file_get_contents(path, &words, &size, NULL) || !size) return NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (const char *word = words; word < words + size; word += strlen(word) + 1)
    g_strv_builder_add(builder, word);
  return g_strv_builder_end(builder);
}

char *process_path(int pid, const char *path) {
  if (g_path_is_absolute(path)) return source_path_join(NULL, path);
  g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
  g_autofree char *folder = g_file_read_link(link, NULL) ?: g_get_current_dir();
  return source_path_join(folder, path);
}

void process_resolve_file(const struct language_memory *memory, int pid,
                          struct script_function *function) {
  g_autofree char *absolute = process_path(pid, function->file);
  g_free(function->file);
  function->file = source_path_map(memory->source_maps, absolute);
}
