#include "support.h"

#include "common/text.h"

void complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  text_complain(message);
}

/* GLib keeps the "--" when an operand after it starts with a dash. */
static void drop_separator(int *argc, char **argv) {
  for (int i = 1; i < *argc; i++) {
    if (strcmp(argv[i], "--") != 0) continue;
    memmove(argv + i, argv + i + 1, (size_t)(*argc - i - 1) * sizeof *argv);
    argv[--*argc] = NULL;
    return;
  }
}

bool parse_options(const struct command_help *help, const GOptionEntry *entries, int *argc,
                   char ***argv) {
  g_autofree char *name = g_strconcat("causal ", (*argv)[0], NULL);
  g_auto(GStrv) lines = g_strsplit(help->example, "\n", -1);
  g_autofree char *indented = g_strjoinv("\n  ", lines);
  g_autofree char *example = g_strconcat("Example:\n  ", indented, NULL);
  g_autoptr(GOptionContext) context = g_option_context_new(help->arguments);
  g_autoptr(GError) error = NULL;
  g_set_prgname(name);
  g_option_context_set_summary(context, help->summary);
  g_option_context_set_description(context, example);
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse(context, argc, argv, &error)) {
    complain("%s.\n`%s --help` lists the options.", error->message, name);
    return false;
  }
  drop_separator(argc, *argv);
  return true;
}
