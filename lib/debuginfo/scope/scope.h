/* What counts as the user's code. Patterns match whole paths; `%` and `*` match anything. */
#pragma once

#include <stdbool.h>

/* `patterns` is NULL-ended. With none, every file is in scope except system headers, the C, C++
 * and Rust standard libraries, and what package managers have fetched. */
bool scope_has_source(const char *const *patterns, const char *file);

/* "MAIN" matches the main program of any process. With no pattern, main programs are in scope,
 * and so are libraries outside the system's folders, except language runtimes and sanitizers. */
bool scope_has_binary(const char *const *patterns, const char *path, bool is_executable);

/* Whether it is a language's runtime, a sanitizer or the kernel's vDSO. */
bool scope_is_runtime(const char *path);

/* Whether `suffix` is `path`, or a trailing part of it that starts after a slash. */
bool path_ends_with(const char *path, const char *suffix);

/* Whether a user's `name` means `path`: it is a trailing part, or leads to the same file. */
bool path_has_name(const char *path, const char *name);
