#include "debuginfo/debug_file.h"

#include <dlfcn.h>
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
  if (!g_strcmp0(file->path, identity->other_than)) return false;
  if (identity->build_id) return !g_strcmp0(file->build_id, identity->build_id);
  struct bytes contents = elf_file_contents(file);
  return crc32_z(0, contents.data, contents.size) == identity->checksum;
}

static struct elf_file *open_first(GPtrArray *paths, const struct identity *identity) {
  for (guint i = 0; i < paths->len; i++) {
    struct elf_file *file = elf_file_open(paths->pdata[i], NULL);
    if (file && has_identity(file, identity)) return file;
    elf_file_close(file);
  }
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

struct elf_file *debug_file_find(const struct elf_file *binary) {
  struct identity identity = {.build_id = binary->build_id, .other_than = binary->path};
  g_autoptr(GPtrArray) paths = paths_by_build_id(binary->build_id);
  const char *name = dwelf_elf_gnu_debuglink(binary->elf, &identity.checksum);
  if (name) add_paths_by_name(paths, binary->path, name);
  return open_first(paths, &identity);
}

struct elf_file *debug_file_find_shared(const struct elf_file *referrer, const char *name,
                                        const char *build_id) {
  g_autoptr(GPtrArray) paths = paths_by_build_id(build_id);
  add_paths_by_name(paths, referrer->path, name);
  return open_first(paths, &(struct identity){.build_id = build_id});
}

/* The client library brings curl and TLS with it, so it is loaded only when needed. */
static char *ask_debuginfod(const char *build_id) {
  void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return NULL;
  void *(*begin)(void) = dlsym(library, "debuginfod_begin");
  int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
  void (*end)(void *) = dlsym(library, "debuginfod_end");
  void *client = begin && find && end ? begin() : NULL;
  if (!client) return NULL;
  char *path = NULL;
  int descriptor = find(client, build_id, 0, &path); /* a length of 0 means hex */
  if (descriptor >= 0) close(descriptor);
  end(client);
  return path;
}

struct elf_file *debug_file_download(const char *build_id) {
  char *path = build_id ? ask_debuginfod(build_id) : NULL;
  if (!path) return NULL;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(paths, path);
  return open_first(paths, &(struct identity){.build_id = build_id});
}
