/* What every target needs. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file with these bytes, valid until the next call. */
static inline char *fuzz_file(const void *data, size_t size) {
  static char path[32];
  static int fd = -1;
  if (fd >= 0) close(fd);
  fd = memfd_create("fuzz", 0);
  g_assert_true(write(fd, data, size) == (ssize_t)size);
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return path;
}
