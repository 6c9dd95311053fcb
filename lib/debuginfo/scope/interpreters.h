/* Interpreters and JITs: programs whose own lines are not those that their user can change. */
#pragma once

#include <stdbool.h>

struct interpreter {
  const char *language;
  const char *files;    /* patterns for the names of its binaries, with spaces between */
  const char *loop;     /* the function that dispatches instructions, or NULL */
  bool frames_are_read; /* as a rule: lib/runtime/languages has a folder for it */
};

/* The one that this binary is, or NULL. */
const struct interpreter *interpreter_of_file(const char *path);

/* The one that dispatches in this function, wherever it is linked in; or NULL. */
const struct interpreter *interpreter_of_loop(const char *function);

/* All of them. The last has no language. */
extern const struct interpreter interpreters[];

/* A new string: what that means for a profile, and after a newline what to do. */
char *interpreter_warning(const struct interpreter *interpreter);
