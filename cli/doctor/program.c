/* Checks of a program and of its own libraries. None of their code is run. */
#include "run/program.h"
#include "doctor/checks.h"

#include "debuginfo/debuginfo.h"
#include "debuginfo/files/elf_file.h"
#include "debuginfo/scope/scope.h"

#include <dlfcn.h>
#include <sys/auxv.h>

/* Asks our own loader, since the one that the program names could be anything. */
static char *list_libraries(const char *path) {
  Dl_info loader;
  if (!dladdr((void *)getauxval(AT_BASE), &loader)) return NULL;
  const char *command[] = {loader.dli_fname, path, NULL};
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  char *listing = NULL;
  g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
               &listing, NULL, NULL, NULL);
  return listing;
}

/* Adds to `binaries` the libraries that are in scope. */
static void check_libraries(GArray *diagnoses, const char *path, GPtrArray *binaries) {
  g_autofree char *listing = list_libraries(path);
  g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
  for (char **line = lines; *line; line++) {
    char *arrow = strstr(*line, " => "), *address = g_strrstr(*line, " (0x");
    if (address) *address = '\0';
    if (arrow) *arrow = '\0';
    const char *library = arrow ? arrow + strlen(" => ") : g_strchug(*line);
    if (!strcmp(library, "not found"))
      diagnose(diagnoses, "libraries", HEALTH_PROBLEM,
               "The program needs %s, which was not found.\n"
               "Install it, or name its folder in LD_LIBRARY_PATH.",
               g_strchug(*line));
    else if (address && strchr(library, '/') && scope_has_binary(NULL, library, false))
      g_ptr_array_add(binaries, g_canonicalize_filename(library, NULL));
    else if (address)
      doctor_check_interpreter(diagnoses, library);
  }
}

/* A binary, and what its debug information holds. */
struct examined {
  const char *path;
  struct debuginfo *info;
  struct debuginfo_survey survey;
  guint own_sources, missing_sources; /* those in scope */
  const char *first_missing_source;
};

static void clear_examined(void *item) {
  struct examined *binary = item;
  g_ptr_array_unref(binary->survey.sources);
  debuginfo_close(binary->info);
}

static void examine(GArray *all, const char *path) {
  struct examined binary = {.path = path, .info = debuginfo_open(path, NULL, NULL)};
  if (!binary.info) return;
  binary.survey = debuginfo_survey(binary.info);
  for (guint i = 0; i < binary.survey.sources->len; i++) {
    const char *source = binary.survey.sources->pdata[i];
    if (!scope_has_source(NULL, source)) continue;
    binary.own_sources++;
    if (!g_file_test(source, G_FILE_TEST_IS_REGULAR) && !binary.missing_sources++)
      binary.first_missing_source = source;
  }
  g_array_append_val(all, binary);
}

static void check_sources(GArray *diagnoses, const struct examined *binary) {
  if (binary->missing_sources)
    diagnose(diagnoses, "sources", HEALTH_WARNING,
             "Reports will lack source text: %u of %u source files are not here, such as %s.\n"
             "If they are in another folder, give `causal run` --source-map OLD=NEW.",
             binary->missing_sources, binary->own_sources, binary->first_missing_source);
  else
    diagnose(diagnoses, "sources", HEALTH_OK, "Its source files are here.");
}

static void explain_no_lines(GArray *diagnoses, const struct examined *binary, enum health health) {
  g_autofree char *why = debuginfo_explain_no_lines(binary->info);
  const char *path = binary->path;
  if (!why)
    diagnose(diagnoses, "lines", health,
             "%s has lines only for system and standard library code.\n"
             "Rebuild your own code with -g (in Cargo: debug = true), or set --source-scope.",
             path);
  else
    diagnose(diagnoses, "lines", health, "%s", why);
}

static void describe_lines(GArray *diagnoses, const struct examined *binary) {
  const struct debuginfo_survey *survey = &binary->survey;
  const char *path = binary->path;
  g_autofree char *why = debuginfo_explain_no_callers(binary->info);
  if (why)
    diagnose(diagnoses, "lines", HEALTH_WARNING, "%s", why);
  else
    diagnose(diagnoses, "lines", HEALTH_OK, "%s has line information%s%s.", path,
             survey->debug_file ? ", in " : "", survey->debug_file ? survey->debug_file : "");
  check_sources(diagnoses, binary);
  if (survey->unoptimised)
    diagnose(diagnoses, "optimisation", HEALTH_WARNING,
             "%s is not optimised, so its bottlenecks may not be those of a release.\n"
             "Build it as you ship it, with -g added: -O2 -g, for example.",
             path);
}

/* One binary with lines is enough to profile, so the rest are then only warned of. */
static void check_lines(GArray *diagnoses, const GPtrArray *paths) {
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct examined));
  g_array_set_clear_func(all, clear_examined);
  for (guint i = 0; i < paths->len; i++) examine(all, paths->pdata[i]);
  bool any_has_lines = false;
  for (guint i = 0; i < all->len; i++)
    any_has_lines |= g_array_index(all, struct examined, i).own_sources > 0;
  for (guint i = 0; i < all->len; i++) {
    const struct examined *binary = &g_array_index(all, struct examined, i);
    if (binary->own_sources)
      describe_lines(diagnoses, binary);
    else
      explain_no_lines(diagnoses, binary, i || any_has_lines ? HEALTH_WARNING : HEALTH_PROBLEM);
  }
}

/* Each header leaves in the binary the name that it looks up in the profiler. */
static const char *header_used_by(const char *path) {
  static const char *const marks[][2] = {{"causal_hooks_v1", "causal.h"},
                                         {"_coz_get_counter", "coz.h"}};
  struct elf_file *file = elf_file_open(path, NULL);
  struct bytes contents = file ? elf_file_contents(file) : (struct bytes){0};
  const char *header = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(marks) && contents.data && !header; i++)
    if (memmem(contents.data, contents.size, marks[i][0], strlen(marks[i][0])))
      header = marks[i][1];
  elf_file_close(file);
  return header;
}

static void check_points(GArray *diagnoses, const GPtrArray *binaries) {
  for (guint i = 0; i < binaries->len; i++) {
    const char *path = binaries->pdata[i], *header = header_used_by(path);
    if (!header) continue;
    diagnose(diagnoses, "points", HEALTH_OK, "%s was built with <%s>, for progress points.", path,
             header);
    return;
  }
  diagnose(diagnoses, "points", HEALTH_OK,
           "The program marks no point, so a run measures its requests, or else its work. For "
           "another measure, use CAUSAL_PROGRESS from <causal.h>, or --progress FUNCTION.");
}

void doctor_check_program(GArray *diagnoses, const char *name) {
  g_autofree char *path = NULL;
  g_autoptr(GError) error = NULL;
  int exit_status = 0;
  if (!program_check(name, &path, &exit_status, &error)) {
    diagnose(diagnoses, "program", HEALTH_PROBLEM, "%s", error->message);
    return;
  }
  struct elf_file *file = elf_file_open(path, NULL);
  if (!file) {
    diagnose(diagnoses, "program", HEALTH_WARNING,
             "%s is a script, or cannot be read, so it was not checked.\n"
             "The programs that a script starts are profiled: give `causal doctor` one of those.",
             path);
    doctor_check_script(diagnoses, path);
    return;
  }
  diagnose(diagnoses, "program", HEALTH_OK, "The profiler can be loaded into %s.", path);
  if (doctor_check_interpreter(diagnoses, file->path)) {
    elf_file_close(file);
    return;
  }
  doctor_check_embedded_interpreter(diagnoses, path);
  g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(binaries, g_strdup(path));
  check_libraries(diagnoses, file->path, binaries);
  elf_file_close(file);
  check_lines(diagnoses, binaries);
  check_points(diagnoses, binaries);
}
