#include "debuginfo/files/debug_file.h"

#include "common/error.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

/* What tells the right file from a stale one. */
struct identity {
  const char *build_id; /* or NULL, to go by the checksum */
  GElf_Word checksum;
  const char *other_than; /* a binary has the build ID of its debug file, and may have its name */
};

static bool has_identity(const struct elf_file *file, const struct identity *identity) {
  if (identity->build_id) return !g_strcmp0(file->build_id, identity->build_id);
  struct bytes contents = elf_file_contents(file);
  return crc32_z(0, contents.data, contents.size) == identity->checksum;
}

static struct elf_file *open_one(const char *path, const struct identity *identity,
                                 GError **error) {
  if (access(path, F_OK) < 0) return NULL;
  struct elf_file *file = elf_file_copy(path, error);
  bool is_other = file && g_strcmp0(file->path, identity->other_than) != 0;
  if (is_other && has_identity(file, identity)) return file;
  if (is_other)
    (void)FAIL(error,
               "The debug file %s is from another build, so it was not used.\nInstall or make the "
               "one that matches the binary.",
               path);
  elf_file_close(file);
  return NULL;
}

static struct elf_file *open_first(GPtrArray *paths, const struct identity *identity,
                                   GError **error) {
  g_autoptr(GError) first_error = NULL;
  for (guint i = 0; i < paths->len; i++) {
    struct elf_file *file = open_one(paths->pdata[i], identity, first_error ? NULL : &first_error);
    if (file) return file;
  }
  if (first_error) g_propagate_error(error, g_steal_pointer(&first_error));
  return NULL;
}

static GStrv debug_folders(void) {
  const char *chosen = g_getenv("CAUSAL_DEBUG_PATH");
  g_autofree char *all = g_strconcat(chosen ? chosen : "", ":/usr/lib/debug", NULL);
  return g_strsplit(all, ":", -1);
}

static GPtrArray *paths_by_build_id(const char *build_id) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) folders = debug_folders();
  for (char **folder = folders; build_id && *folder; folder++)
    if (**folder)
      g_ptr_array_add(
          paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", *folder, build_id, build_id + 2));
  return paths;
}

static void add_paths_by_name(GPtrArray *paths, const char *referrer, const char *name) {
  g_autofree char *home = g_path_get_dirname(referrer);
  g_autofree char *base = g_path_get_basename(name);
  g_ptr_array_add(paths, g_canonicalize_filename(name, *home == '/' ? home : "/"));
  g_ptr_array_add(paths, g_build_filename(home, ".debug", base, NULL));
  g_auto(GStrv) folders = debug_folders();
  for (char **folder = folders; *folder; folder++) {
    if (!**folder) continue;
    g_ptr_array_add(paths, g_build_filename(*folder, home, base, NULL));
    g_ptr_array_add(paths, g_build_filename(*folder, base, NULL));
  }
}

struct elf_file *debug_file_find(const struct elf_file *binary, GError **error) {
  struct identity identity = {.build_id = binary->build_id, .other_than = binary->path};
  g_autoptr(GPtrArray) paths = paths_by_build_id(binary->build_id);
  const char *name = dwelf_elf_gnu_debuglink(binary->elf, &identity.checksum);
  if (name) add_paths_by_name(paths, binary->path, name);
  return open_first(paths, &identity, error);
}

struct elf_file *debug_file_find_shared(const struct elf_file *referrer, const char *name,
                                        const char *build_id) {
  g_autoptr(GPtrArray) paths = paths_by_build_id(build_id);
  add_paths_by_name(paths, referrer->path, name);
  return open_first(paths, &(struct identity){.build_id = build_id}, NULL);
}

struct elf_file *debug_file_open(const char *path, const char *build_id, GError **error) {
  return open_one(path, &(struct identity){.build_id = build_id}, error);
}
