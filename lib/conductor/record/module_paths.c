#include "conductor/record/module_paths.h"

#include "common/mappings.h"

/* A library that was loaded from memory or a temporary file is often still open. */
static void add_descriptors(GPtrArray *paths, const struct stage_module *module) {
  g_autofree char *folder = g_strdup_printf("/proc/%d/fd", module->pid);
  g_autofree char *wanted = g_strconcat(module->path, " (deleted)", NULL);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *target = g_file_read_link(path, NULL);
    if (!g_strcmp0(target, wanted)) g_ptr_array_add(paths, g_steal_pointer(&path));
  }
}

/* A process under another root has no /proc to ask, and knows only the name that it loaded. */
static void add_mapped_file(GPtrArray *paths, const struct stage_module *module) {
  g_autoptr(GArray) mappings = mappings_read(module->pid);
  const struct mapping *mapping = mappings ? mappings_find(mappings, module->mapped_low) : NULL;
  if (mapping && *mapping->path == '/') g_ptr_array_add(paths, g_strdup(mapping->path));
}

GPtrArray *module_paths_list(const struct stage_module *module) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  /* The number may be another process's by now, so the file must be one that we can recognise. */
  if (module->build_id_size || module->stamp) {
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/root%s", module->pid, module->path));
    if (module->is_executable) g_ptr_array_add(paths, g_strdup_printf("/proc/%d/exe", module->pid));
    /* Only for root, or with CAP_CHECKPOINT_RESTORE. */
    g_ptr_array_add(paths, g_strdup_printf("/proc/%d/map_files/%" G_GINT64_MODIFIER
                                           "x-%" G_GINT64_MODIFIER "x",
                                           module->pid, module->mapped_low, module->mapped_high));
    add_mapped_file(paths, module);
  }
  add_descriptors(paths, module);
  return paths;
}
