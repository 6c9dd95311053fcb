/* Units of one binary whose source files have the same recorded path, as after
 * -ffile-prefix-map=$PWD=. in each folder. Unless that file is here, they may be different files.
 */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Sets `is_twin` in `units`, of struct unit. */
void twins_mark(GArray *units);

/* What tells a twin from the others, in any build: the first function that it exports. */
const char *twin_label(struct unit *unit);
