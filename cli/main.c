/* Finds the command, and hands over to it. */
#include "commands.h"
#include "config.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct command {
  const char *name, *summary;
  int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND_ROW(name, summary) {#name, summary, command_##name},
    COMMANDS(COMMAND_ROW)};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_help(FILE *stream) {
  fputs("Usage: causal COMMAND [OPTIONS]\n\n"
        "Predicts what making each line of a program faster would gain.\n\nCommands:\n",
        stream);
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
  fputs("\nExample:\n  causal run --- ./app --its-flag\n  causal report\n\n"
        "`causal COMMAND --help` lists a command's options.\n",
        stream);
}

static const struct command *find_command(const char *name) {
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    if (!strcmp(commands[i].name, name)) return &commands[i];
  return NULL;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, ""); /* only that: numbers must print alike everywhere */
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  if (!strcmp(argv[1], "--version")) return puts("causal " CAUSAL_VERSION) < 0;
  if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
    const struct command *topic = argc > 2 ? find_command(argv[2]) : NULL;
    if (topic) return topic->run(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return 0;
  }
  const struct command *command = find_command(argv[1]);
  if (command) return command->run(argc - 1, argv + 1);
  fprintf(stderr,
          "causal: there is no command \"%s\".\n"
          "        `causal --help` lists them. To profile a program: causal run --- PROGRAM\n",
          argv[1]);
  return EXIT_USAGE;
}
