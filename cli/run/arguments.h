/* Splits a command line into our options and the program's own words. */
#pragma once

#include "support.h"

/* Parses the options before `---` or `--`, or else before the first word that is no option.
 * Returns the program and its arguments, which stay in `argv`. Complains and returns NULL on a bad
 * option, or if no program is named. */
char **parse_options_then_program(const struct command_help *help, const GOptionEntry *entries,
                                  int argc, char **argv);
