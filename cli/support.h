/* What all commands share: options, messages and loading profiles. */
#pragma once

#include "common/run_options.h"
#include "profile/profile.h"

#include <stdio.h>

/* text_complain, with a format. */
G_GNUC_PRINTF(1, 2) void complain(const char *format, ...);

struct command_help {
  const char *arguments; /* such as "[PROFILE...]" */
  const char *summary;
  const char *example; /* one or more command lines */
};

/* Parses and removes the options, leaving argv[0] and the operands. --help prints and exits.
 * Complains, and returns false, on a bad option. */
bool parse_options(const struct command_help *help, const GOptionEntry *entries, int *argc,
                   char ***argv);

/* The runs that a command works on. */
struct input {
  struct profile *profile;
  GPtrArray *builds;   /* of struct build *; owns `runs` */
  GPtrArray *runs;     /* of struct run *: those of the chosen build */
  GPtrArray *warnings; /* of char *: the readers', and which other builds were left out */
};

struct input_options {
  char *build; /* --build ID; NULL for the most recently run */
  char *unit;  /* --unit, for folded stacks; NULL for samples */
};

/* The rows for --build and --unit, to put in a command's GOptionEntry array. */
#define INPUT_OPTION_ENTRIES(options)                                                              \
  {                                                                                                \
      "build",                                                                                     \
      0,                                                                                           \
      0,                                                                                           \
      G_OPTION_ARG_STRING,                                                                         \
      &(options).build,                                                                            \
      "Use this build's runs, not the latest's",                                                   \
      "ID"},                                                                                       \
  {                                                                                                \
    "unit", 0, 0, G_OPTION_ARG_STRING, &(options).unit,                                            \
        "What the numbers in folded stacks are: samples, ns, us, ms or s", "UNIT"                  \
  }

/* Loads files of any known kind ("-" is standard input), or DEFAULT_PROFILE if there are none.
 * Complains, and returns false, on failure. The caller shows `warnings`. */
bool input_load(struct input *input, char *const *paths, int count,
                const struct input_options *options);
void input_finish(struct input *input);

/* The first half of input_load: adds the runs of every build to `profile`. */
bool input_read(struct profile *profile, char *const *paths, int count, const char *unit_name);
