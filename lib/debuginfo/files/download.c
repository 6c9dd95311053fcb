#include "debuginfo/files/download.h"

#include "common/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000 };

struct download {
  char *build_id, *path;
  const char *failure;
  atomic_bool done;
};

static void clear_download(void *data) {
  struct download *download = data;
  g_free(download->build_id);
  free(download->path);
}

/* The client library brings curl and TLS with it, so it is loaded only when needed. */
static const char *ask(const char *build_id, char **path) {
  void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return "libdebuginfod.so.1 is not installed";
  void *(*begin)(void) = dlsym(library, "debuginfod_begin");
  int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
  void (*end)(void *) = dlsym(library, "debuginfod_end");
  void *client = begin && find && end ? begin() : NULL;
  if (!client) return "libdebuginfod.so.1 could not start";
  int descriptor = find(client, build_id, 0, path); /* a length of 0 means hex */
  end(client);
  if (descriptor == -ENOSYS) return "DEBUGINFOD_URLS names no server";
  if (descriptor < 0) return descriptor == -ENOENT ? "no server has it" : g_strerror(-descriptor);
  close(descriptor);
  return NULL;
}

static void *fetch(void *argument) {
  struct download *download = argument;
  download->failure = ask(download->build_id, &download->path);
  download->done = true;
  g_atomic_rc_box_release_full(download, clear_download);
  return NULL;
}

/* A late download is left to run. Cancelled, it would be cached as a file that no server has. */
char *download_debug_file(const char *build_id, const _Atomic instant_ns *deadline,
                          GError **error) {
  if (!build_id) return (void)FAIL(error, "the binary has no build ID"), NULL;
  struct download *download = g_atomic_rc_box_new0(struct download);
  download->build_id = g_strdup(build_id);
  if (!deadline || clock_now() < *deadline) {
    GThread *thread =
        g_thread_try_new("causal-download", fetch, g_atomic_rc_box_acquire(download), NULL);
    if (thread)
      g_thread_unref(thread);
    else
      fetch(download);
  }
  while (!download->done && (!deadline || clock_now() < *deadline)) g_usleep(POLL_MICROSECONDS);
  const char *failure = download->done ? download->failure : "the servers were too slow";
  char *path = failure ? NULL : g_strdup(download->path);
  if (failure) (void)FAIL(error, "%s", failure);
  g_atomic_rc_box_release_full(download, clear_download);
  return path;
}
