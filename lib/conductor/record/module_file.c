#include "conductor/record/module_file.h"

#include "common/error.h"
#include "conductor/record/module_paths.h"
#include "debuginfo/files/elf_file.h"

#include <errno.h>

void module_file_copy_entry(struct stage_module *copy, const struct stage_module *entry) {
  memcpy(copy, entry, sizeof *copy);
  copy->path[STAGE_PATH_BYTES - 1] = '\0';
  copy->build_id_size = MIN(copy->build_id_size, STAGE_BUILD_ID_BYTES);
}

char *module_file_build_id(const struct stage_module *module) {
  return bytes_to_hex((struct bytes){module->build_id, module->build_id_size});
}

/* NULL without an error if `path` leads to another file, or to none. */
static struct debuginfo *open_if_same(const struct stage_module *module, const char *path,
                                      const struct debuginfo_options *options, GError **error) {
  struct stat status;
  /* Opening anything else, such as a pipe, could block. */
  if (stat(path, &status) < 0
          ? errno == ENOENT
          : !S_ISREG(status.st_mode) || (module->stamp && module->stamp != file_stamp(&status)))
    return NULL;
  struct debuginfo *info = debuginfo_open(path, options, error);
  g_autofree char *build_id = module_file_build_id(module);
  if (!info || !*build_id || !strcmp(debuginfo_build_id(info), build_id)) return info;
  debuginfo_close(info);
  return NULL;
}

static struct debuginfo *open_through_process(const struct stage_module *module,
                                              struct debuginfo_options options) {
  g_autoptr(GPtrArray) paths = module_paths_list(module);
  options.known_as = module->path;
  struct debuginfo *info = NULL;
  for (guint i = 0; !info && i < paths->len; i++)
    info = open_if_same(module, paths->pdata[i], &options, NULL);
  return info;
}

struct debuginfo *module_file_open(const struct stage_module *module,
                                   struct debuginfo_options options, GError **error) {
  const char *path = module->path;
  g_autoptr(GError) failure = NULL;
  bool may_be_there = !module->deleted || module->build_id_size || module->stamp;
  struct debuginfo *info = may_be_there ? open_if_same(module, path, &options, &failure) : NULL;
  if (!info) info = open_through_process(module, options);
  if (info) return info;
  if (failure && failure->domain == G_FILE_ERROR)
    (void)FAIL(error, "Some functions and lines are unknown, since the profiler %s",
               failure->message);
  else if (g_file_test(path, G_FILE_TEST_EXISTS))
    (void)FAIL(error,
               "%s was replaced while it ran, so its functions and lines are unknown.\nRun again "
               "without rebuilding.",
               path);
  else
    (void)FAIL(error,
               "%s was deleted before it could be read, or lies in another container, so its "
               "functions and lines are unknown.\nKeep the file while the program runs.",
               path);
  return NULL;
}
