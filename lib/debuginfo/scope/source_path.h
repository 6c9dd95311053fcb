/* Paths of source files, which may come from another machine. */
#pragma once

#include <stdbool.h>

bool paths_lead_to_one_file(const char *a, const char *b);

/* A new string without ".", ".." or doubled slashes. A relative `name` is joined to `folder`, which
 * may be NULL; if that is relative too, so is the result. Links are followed only where
 * ".." makes that necessary. */
char *source_path_join(const char *folder, const char *name);

/* A new string, changed by the first of the "OLD=NEW" `maps` whose OLD is a leading folder of
 * `path`. An OLD of "." leads every relative path. `maps` is NULL-ended, or NULL. */
char *source_path_map(const char *const *maps, const char *path);
