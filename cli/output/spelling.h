/* How durations and paths are written for people. The caller frees the strings. */
#pragma once

#include "common/units.h"

#define KERNEL_MARK "[kernel] "
#define INLINED_MARK " (inlined)"

/* Three significant digits and a unit, such as "1.25 ms". */
char *terminal_duration(double nanoseconds);

/* `function` without anonymous namespaces, and without what stands in its angle brackets. */
char *brief_function_name(const char *function);

/* "s", unless `count` is 1. */
const char *plural(int64_t count);

/* "1 run", or "12 launches in 1 run". */
char *runs_text(int64_t runs, int64_t launches);

/* `path` from the current directory if it lies below it, or else its last two parts. */
char *terminal_short_path(const char *path);

/* The short path, then ":LINE" unless `line` is 0. */
char *terminal_location(const char *path, uint32_t line);
