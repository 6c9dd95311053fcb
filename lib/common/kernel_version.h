/* Which Linux this is. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <sys/utsname.h>

static inline bool kernel_is_at_least(long major, long minor) {
  struct utsname system;
  if (uname(&system) < 0) return false;
  char *rest = NULL;
  long found = strtol(system.release, &rest, 10);
  return found > major || (found == major && *rest == '.' && strtol(rest + 1, NULL, 10) >= minor);
}
