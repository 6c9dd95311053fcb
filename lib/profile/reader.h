/* Reads profiles in causal's own format. */
#pragma once

#include "profile/lines.h"
#include "profile/profile.h"

/* Adds the runs in `path` to `profile`, each once. An error names the file and the line. */
bool profile_read(struct profile *profile, const char *path, GError **error);

/* The same, from the next line on. Leaves runs that repeat to profile_drop_repeats. */
bool profile_read_lines(struct profile *profile, struct lines *lines, GError **error);
