/* Answers questions about one ELF file, for tests/behaviour/test_lines.py.
 * Usage: debuginfo_probe FILE [--debuginfod] [--symbols-only] [OLD=NEW]
 * Each line of input is "at ADDRESS", "line LINE FILE", "code LINE FILE", "function NAME" or
 * "about". Each answer is one line of fields, separated by tabs. */
#include "debuginfo/debuginfo.h"

#include <inttypes.h>
#include <stdio.h>

static const char *or_unknown(const char *text) { return text ? text : "??"; }

static void print_frames(struct debuginfo *info, const char *address) {
  struct source_frame frames[128];
  size_t count = debuginfo_frames(info, strtoull(address, NULL, 16), frames, G_N_ELEMENTS(frames));
  for (size_t i = 0; i < count; i++)
    printf("%s\t%s\t%u\t", or_unknown(frames[i].function), or_unknown(frames[i].file),
           frames[i].line);
}

static void print_line(struct debuginfo *info, const char *question, GArray *entries) {
  static const char *const results[] = {"found", "no code", "unknown file"};
  char *file = NULL;
  uint32_t line = (uint32_t)strtoul(question, &file, 10), nearest = 0;
  enum line_search result = debuginfo_find_line(info, g_strchug(file), line, entries, &nearest);
  printf("%s\t%u\t", results[result], nearest);
}

static void print_about(struct debuginfo *info) {
  struct debuginfo_survey survey = debuginfo_survey(info);
  printf("%s\t%s\t%s\t", debuginfo_has_lines(info) ? "lines" : "no lines", debuginfo_build_id(info),
         or_unknown(survey.missing_file));
  g_ptr_array_unref(survey.sources);
}

static void answer(struct debuginfo *info, const char *question) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  const char *space = strchr(question, ' '), *subject = space ? space + 1 : "";
  if (g_str_has_prefix(question, "at ")) print_frames(info, subject);
  if (g_str_has_prefix(question, "line ")) print_line(info, subject, entries);
  if (g_str_has_prefix(question, "code ")) print_line(info, subject, NULL);
  if (g_str_has_prefix(question, "function ")) debuginfo_find_function(info, subject, entries);
  if (!strcmp(question, "about")) print_about(info);
  for (guint i = 0; i < entries->len; i++)
    printf("%" PRIx64 "\t", g_array_index(entries, uint64_t, i));
  putchar('\n');
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  const char *const *words = (const char *const *)argv + 2;
  struct debuginfo_options options = {.debuginfod = g_strv_contains(words, "--debuginfod"),
                                      .symbols_only = g_strv_contains(words, "--symbols-only"),
                                      .source_maps = words};
  g_autoptr(GError) error = NULL;
  struct debuginfo *info = debuginfo_open(argv[1], &options, &error);
  if (!info) {
    fprintf(stderr, "%s\n", error->message);
    return 3;
  }
  char question[4096];
  while (fgets(question, sizeof question, stdin)) answer(info, g_strchomp(question));
  debuginfo_close(info);
  return 0;
}
