#include "run/arguments.h"

static bool takes_value(const GOptionEntry *entries, const char *word) {
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    /* Letters can be joined, as in -qn 3. */
    bool named = word[1] == '-' ? !strcmp(word + 2, entry->long_name)
                                : word[1] && word[strlen(word) - 1] == entry->short_name;
    if (named) return entry->arg != G_OPTION_ARG_NONE;
  }
  return false;
}

static bool is_separator(const char *word) { return !strcmp(word, "---") || !strcmp(word, "--"); }

char **parse_options_then_program(const struct command_help *help, const GOptionEntry *entries,
                                  int argc, char **argv) {
  int own = 1;
  while (own < argc && argv[own][0] == '-' && !is_separator(argv[own]))
    own += 1 + (takes_value(entries, argv[own]) && own + 1 < argc && !is_separator(argv[own + 1]));
  char **program = argv + own + (own < argc && is_separator(argv[own]));
  g_autofree char **options = g_memdup2(argv, (gsize)(own + 1) * sizeof *argv);
  options[own] = NULL;
  if (!parse_options(help, entries, &own, &options)) return NULL;
  if (own > 1) {
    complain("\"%s\" is not an option.\nPut the program after three dashes: causal %s --- ./app",
             options[1], argv[0]);
    return NULL;
  }
  if (*program) return program;
  complain("no program is named.\nPut it after three dashes: causal %s --- ./app", argv[0]);
  return NULL;
}
