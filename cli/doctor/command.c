/* `causal doctor`: says what stands in the way of profiling, and how to cure it. */
#include "commands.h"
#include "doctor/checks.h"
#include "output/json.h"
#include "output/layout.h"
#include "output/terminal.h"
#include "support.h"

static const struct {
  const char *name;
  enum style style;
} healths[] = {[HEALTH_OK] = {"ok", STYLE_GOOD},
               [HEALTH_WARNING] = {"warning", STYLE_WARNING},
               [HEALTH_PROBLEM] = {"problem", STYLE_BAD}};

static enum health worst_health(const GArray *diagnoses) {
  enum health worst = HEALTH_OK;
  for (guint i = 0; i < diagnoses->len; i++)
    worst = MAX(worst, g_array_index(diagnoses, struct diagnosis, i).health);
  return worst;
}

static bool warns_of_runtime(const GArray *diagnoses) {
  for (guint i = 0; i < diagnoses->len; i++) {
    const struct diagnosis *diagnosis = &g_array_index(diagnoses, struct diagnosis, i);
    if (diagnosis->health == HEALTH_WARNING && !strcmp(diagnosis->check, "runtime")) return true;
  }
  return false;
}

static int print_text(const GArray *diagnoses, bool has_program) {
  for (guint i = 0; i < diagnoses->len; i++) {
    const struct diagnosis *diagnosis = &g_array_index(diagnoses, struct diagnosis, i);
    g_autofree char *label = g_strdup_printf("%-9s", healths[diagnosis->health].name);
    terminal_print_wrapped(label, healths[diagnosis->health].style, diagnosis->message);
    if (diagnosis->cure) terminal_print_wrapped("         Cure: ", STYLE_BOLD, diagnosis->cure);
  }
  if (worst_health(diagnoses) == HEALTH_PROBLEM)
    puts("\nNot ready: cure the problems above.");
  else if (warns_of_runtime(diagnoses))
    puts("\nOnly its native code can be profiled.");
  else
    puts(has_program ? "\nReady to profile."
                     : "\nReady. To check a program: causal doctor PROGRAM");
  return terminal_finish();
}

static json_t *json_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

static int print_json(const GArray *diagnoses) {
  json_t *checks = json_array();
  for (guint i = 0; i < diagnoses->len; i++) {
    const struct diagnosis *diagnosis = &g_array_index(diagnoses, struct diagnosis, i);
    json_array_append_new(checks, json_pack("{ss ss so so}", "name", diagnosis->check, "status",
                                            healths[diagnosis->health].name, "message",
                                            json_text(diagnosis->message), "cure",
                                            json_text(diagnosis->cure)));
  }
  return terminal_print_json(
      json_pack("{ss so}", "status", healths[worst_health(diagnoses)].name, "checks", checks));
}

int command_doctor(int argc, char **argv) {
  static const struct command_help help = {
      "[PROGRAM]", "Checks this machine, and a program, and gives the cure for each problem.",
      "causal doctor\ncausal doctor ./server"};
  gboolean wants_json = FALSE, in_trial = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON"},
                                  {"trial", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &in_trial},
                                  {0}};
  if (!parse_options(&help, entries, &argc, &argv)) return EXIT_USAGE;
  if (in_trial) {
    doctor_work_for_trial();
    return 0;
  }
  if (argc > 2) {
    complain("doctor checks one program, and does not run it.\nLeave out its arguments.");
    return EXIT_USAGE;
  }
  g_autoptr(GArray) diagnoses = diagnoses_new();
  doctor_check_machine(diagnoses);
  if (argc == 2) doctor_check_program(diagnoses, argv[1]);
  int status = wants_json ? print_json(diagnoses) : print_text(diagnoses, argc == 2);
  return status ? status : worst_health(diagnoses) == HEALTH_PROBLEM;
}
