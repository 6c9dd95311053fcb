/* Adds whole lines to a profile that other processes may be adding to. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Opens or creates `path`, and marks it as in use until the descriptor is closed. Refuses anything
 * but a profile of this version, an empty file, a pipe or a device. Returns -1 on failure. */
int append_open(const char *path, GError **error);

/* Writes `lines` under the file's lock, and removes from it the lines that are now in the file.
 * On failure sets errno. */
bool append_lines(int fd, GString *lines);

/* Whether a run is adding to the open file. If not, none can start to until `fd` is closed. */
bool append_is_in_use(int fd);
