/* Checks of a program that is an interpreter, has one inside, or is a script for one. */
#include "doctor/checks.h"

#include "debuginfo/debuginfo.h"
#include "debuginfo/scope/interpreters.h"
#include "stage/languages.h"

#include <stdio.h>
#include <stdlib.h>

static void warn_of(GArray *diagnoses, const struct interpreter *interpreter) {
  g_autofree char *warning = interpreter_warning(interpreter);
  diagnose(diagnoses, "runtime", HEALTH_WARNING, "%s", warning);
}

/* As a rule the version is in the file's name, once links are followed. */
static bool is_unknown_python(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  const char *version = strstr(name, "python");
  if (!version) return false;
  version += strlen("python");
  if (!g_str_has_prefix(version, "3.")) return *version == '2';
  long minor = strtol(version + strlen("3."), NULL, 10);
  return minor < OLDEST_PYTHON_MINOR || minor > NEWEST_PYTHON_MINOR;
}

bool doctor_check_interpreter(GArray *diagnoses, const char *path) {
  const struct interpreter *interpreter = interpreter_of_file(path);
  if (!interpreter) return false;
  if (!interpreter->frames_are_read)
    warn_of(diagnoses, interpreter);
  else if (is_unknown_python(path))
    diagnose(diagnoses, "runtime", HEALTH_WARNING,
             "The frames of %s cannot be read, so its samples will have only native frames.\n"
             "Use a release of CPython from 3.%d to 3.%d.",
             path, OLDEST_PYTHON_MINOR, NEWEST_PYTHON_MINOR);
  else
    diagnose(diagnoses, "runtime", HEALTH_OK, "Time in %s goes to the lines of your %s code.", path,
             interpreter->language);
  return true;
}

void doctor_check_embedded_interpreter(GArray *diagnoses, const char *path) {
  struct debuginfo *info =
      debuginfo_open(path, &(struct debuginfo_options){.symbols_only = true}, NULL);
  if (!info) return;
  for (const struct interpreter *interpreter = interpreters; interpreter->language; interpreter++)
    if (interpreter->loop && !interpreter->frames_are_read &&
        debuginfo_find_function(info, interpreter->loop, NULL))
      warn_of(diagnoses, interpreter);
  debuginfo_close(info);
}

void doctor_check_script(GArray *diagnoses, const char *path) {
  char line[256] = "";
  FILE *script = fopen(path, "re");
  if (!script) return;
  bool names_one = fgets(line, sizeof line, script) && g_str_has_prefix(line, "#!");
  fclose(script);
  g_auto(GStrv) words = g_strsplit_set(names_one ? line + strlen("#!") : "", " \t\r\n", -1);
  for (char **word = words; *word; word++) {
    if (!**word || **word == '-' || g_str_has_suffix(*word, "/env")) continue;
    const struct interpreter *interpreter = interpreter_of_file(*word);
    /* A shell script mostly just starts the program that matters. */
    if (interpreter && strcmp(interpreter->language, "shell") != 0)
      doctor_check_interpreter(diagnoses, *word);
    return;
  }
}
