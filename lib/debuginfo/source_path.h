/* Paths of source files, handled as text: they may come from another machine. */
#pragma once

/* A new string without ".", ".." or doubled slashes. A relative `name` is joined to `folder`, which
 * may be NULL; if that is relative too, so is the result. */
char *source_path_join(const char *folder, const char *name);

/* A new string, changed by the first of the "OLD=NEW" `maps` whose OLD is a leading folder of
 * `path`. An OLD of "." leads every relative path. `maps` is NULL-ended, or NULL. */
char *source_path_map(const char *const *maps, const char *path);
