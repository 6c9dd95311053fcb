/* What a process has mapped, from /proc/PID/maps. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
  uint64_t low, high, inode;
  bool executable;
  char *path; /* may be empty */
};

/* Of struct mapping. NULL, with errno set, if the process is gone or not ours to read. */
GArray *mappings_read(pid_t pid);

/* NULL if nothing is mapped there. */
const struct mapping *mappings_find(const GArray *mappings, uint64_t address);
