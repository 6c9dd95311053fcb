/* Reads profiles in causal's own format. */
#pragma once

#include "profile/profile.h"

/* Adds the runs in `path` to `profile`. An error names the file and the line. */
bool profile_read(struct profile *profile, const char *path, GError **error);
