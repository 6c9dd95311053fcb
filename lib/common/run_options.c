#include "common/run_options.h"

#include "common/change.h"
#include "common/error.h"
#include "common/point_names.h"
#include "common/point_spec.h"

#define DEFAULT_MAX_SLOWDOWN 0.11

static char **read_list(const char *variable) {
  const char *text = g_getenv(variable);
  if (!text || !*text) return NULL;
  g_autofree char *trimmed = g_strchomp(g_strdup(text));
  return !*trimmed ? NULL : g_strsplit(trimmed, strchr(text, '\n') ? "\n" : ",", -1);
}

static char *read_value(const char *variable) {
  const char *text = g_getenv(variable);
  return text && *text ? g_strdup(text) : NULL;
}

static bool read_switch(const char *variable) {
  const char *text = g_getenv(variable);
  return text && *text && strcmp(text, "0") != 0;
}

void run_words_read_environment(struct run_words *words) {
#define READ(reader, member, variable)                                                             \
  if (!words->member) words->member = reader(variable);
#define READ_VALUE(member, flag, letter, variable, ...) READ(read_value, member, variable)
#define READ_LIST(member, flag, letter, variable, ...) READ(read_list, member, variable)
#define READ_SWITCH(member, flag, letter, variable, ...) READ(read_switch, member, variable)
  RUN_OPTIONS(READ_VALUE, READ_LIST, READ_SWITCH)
}

static char **export_value(char **environment, const char *variable, const char *value) {
  return value ? g_environ_setenv(environment, variable, value, TRUE) : environment;
}

static char **export_list(char **environment, const char *variable, char **values) {
  g_autofree char *joined = values ? g_strjoinv("\n", values) : NULL;
  g_autofree char *lines = joined ? g_strconcat(joined, "\n", NULL) : NULL;
  return export_value(environment, variable, lines);
}

char **run_words_export(const struct run_words *words, char **environment) {
#define EXPORT_VALUE(member, flag, letter, variable, ...)                                          \
  environment = export_value(environment, variable, words->member);
#define EXPORT_LIST(member, flag, letter, variable, ...)                                           \
  environment = export_list(environment, variable, words->member);
#define EXPORT_SWITCH(member, flag, letter, variable, ...)                                         \
  environment = export_value(environment, variable, words->member ? "1" : NULL);
  RUN_OPTIONS(EXPORT_VALUE, EXPORT_LIST, EXPORT_SWITCH)
  return environment;
}

void run_words_finish(struct run_words *words) {
#define FREE_VALUE(member, ...) g_free(words->member);
#define FREE_LIST(member, ...) g_strfreev(words->member);
#define FREE_SWITCH(...)
  RUN_OPTIONS(FREE_VALUE, FREE_LIST, FREE_SWITCH)
}

bool source_line_parse(const char *text, struct source_line *out) {
  if (g_str_has_prefix(text, "./")) text += 2;
  const char *colon = strrchr(text, ':');
  guint64 line = 0;
  if (!colon || colon == text ||
      !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
    return false;
  *out = (struct source_line){g_strndup(text, (gsize)(colon - text)), (uint32_t)line};
  return true;
}

static bool parse_positive(const char *text, const char *suffix, double most, double *value) {
  char *rest = NULL;
  *value = g_ascii_strtod(text, &rest);
  return rest != text && (!*rest || !strcmp(rest, suffix)) && *value > 0 && *value <= most;
}

static bool parse_speedups(struct run_options *options, GError **error) {
  const char *text = options->words.speedups ?: options->words.fixed_speedup;
  if (!text) return true;
  if (options->words.speedups && options->words.fixed_speedup)
    return FAIL(error, "--speedups and --fixed-speedup both choose the speedups.\nGive only one.");
  options->speedups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_auto(GStrv) parts = g_strsplit(text, ",", -1);
  for (char **part = parts; *part; part++) {
    guint64 speedup = 0;
    g_strstrip(g_strdelimit(*part, "%", ' '));
    if (!g_ascii_string_to_unsigned(*part, 10, 0, 100, &speedup, NULL))
      return FAIL(error,
                  "\"%s\" is not a speedup.\nGive whole percentages from 0 to 100, as in "
                  "--speedups 0,50.",
                  *part);
    if (speedup) g_array_append_vals(options->speedups, &(uint32_t){(uint32_t)speedup}, 1);
  }
  return true;
}

static bool check_choice(const char *flag, const char *given, const char *const *choices,
                         GError **error) {
  if (!given || g_strv_contains(choices, given)) return true;
  g_autofree char *list = g_strjoinv(", ", (char **)choices);
  return FAIL(error, "there is no %s \"%s\".\nChoose one of: %s.", flag, given, list);
}

static bool parse_places(struct run_options *options, GError **error) {
  for (char **text = options->words.fixed_lines; text && *text; text++) {
    struct source_line line;
    if (!source_line_parse(*text, &line))
      return FAIL(error,
                  "\"%s\" is not a line.\nWrite FILE:LINE, as in --fixed-line parse.c:88, "
                  "or use --fixed-function.",
                  *text);
    g_array_append_val(options->fixed_lines, line);
  }
  for (char **text = options->words.source_maps; text && *text; text++)
    if (!strchr(*text, '='))
      return FAIL(error,
                  "\"%s\" is not a source map.\nWrite OLD=NEW, as in --source-map "
                  "/build=/home/me/src.",
                  *text);
  return true;
}

bool progress_is_requests(const char *word) {
  return !strcmp(word, REQUESTS_POINT) || (g_str_has_prefix(word, REQUESTS_POINT ":") &&
                                           !g_str_has_prefix(word, REQUESTS_POINT "::"));
}

static bool parse_requests(struct run_options *options, GError **error) {
  g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(uint16_t));
  bool every_port = false;
  for (char **word = options->words.progress; word && *word; word++) {
    bool is_limited = g_str_has_prefix(*word, REQUESTS_POINT "@") ||
                      (progress_is_requests(*word) && strchr(*word, '@'));
    if (is_limited)
      return FAIL(
          error,
          "\"%s\" cannot be counted, since requests take no limits.\nChoose a server by its "
          "port, as in --progress requests:8080.",
          *word);
    if (!progress_is_requests(*word)) continue;
    const char *colon = strchr(*word, ':');
    guint64 port = 0;
    if (colon && strcmp(colon, ":unix") != 0 &&
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, &port, NULL))
      return FAIL(error,
                  "\"%s\" is not a port.\nGive one from 1 to 65535, as in --progress "
                  "requests:8080, or requests:unix for Unix sockets.",
                  colon + 1);
    g_array_append_vals(ports, &(uint16_t){(uint16_t)port}, 1);
    every_port |= !colon;
  }
  options->wants_requests = ports->len > 0;
  if (ports->len && !every_port) options->request_ports = g_steal_pointer(&ports);
  return true;
}

static bool parse_delay(struct run_options *options, GError **error) {
  const char *text = options->words.delay;
  double seconds = 0;
  if (text && !parse_positive(text, "s", 1e9, &seconds) &&
      !g_regex_match_simple("^0[0.]*s?$", text, 0, 0))
    return FAIL(error, "\"%s\" is not a delay.\nGive seconds, as in --delay 5.", text);
  options->delay_ns = (duration_ns)(seconds * SECOND);
  return !options->delay_ns || !options->words.end_to_end ||
         FAIL(error, "--end-to-end times whole launches, so --delay cannot leave part out.\nGive "
                     "only one.");
}

static bool parse_changes(struct run_options *options, GError **error) {
  if (!options->words.faster) return true;
  if (!(options->changes = changes_parse(options->words.faster, error))) return false;
  if (options->speedups && !options->words.fixed_lines && !options->words.fixed_functions)
    return FAIL(error,
                "--faster gives its own speedups.\nLeave out --speedups and --fixed-speedup.");
  uint32_t sorts = 0, fastest = 0;
  for (guint i = 0; i < options->changes->len; i++) {
    sorts = MAX(sorts, g_array_index(options->changes, struct change, i).sort + 1);
    fastest = MAX(fastest, g_array_index(options->changes, struct change, i).percent);
  }
  if (!fastest) return FAIL(error, "--faster changes nothing.\nGive a percentage above 0.");
  return sorts <= MOST_TESTED_SORTS ||
         FAIL(error,
              "--faster has %u combinations of percentage, caller and thread, and a run can test "
              "%d.\nRound the percentages, or use `causal whatif`, which has no limit.",
              sorts, MOST_TESTED_SORTS);
}

/* What the launcher calls this job, if it started more processes than this one. */
static char *launchers_job(void) {
  static const char *const launchers[][3] = {
      {"OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"},
      {"SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
      {"PMI_SIZE", "PMI_KVSNAME", "PMI_JOBID"}};
  for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++)
    if (g_ascii_strtoll(g_getenv(launchers[i][0]) ?: "", NULL, 10) > 1)
      return g_strdup_printf("job %s.%s", g_getenv(launchers[i][1]) ?: "",
                             g_getenv(launchers[i][2]) ?: "");
  return NULL;
}

static bool parse_job(struct run_options *options, GError **error) {
  const struct run_words *words = &options->words;
  bool chosen_by_user = options->guided || options->speedups || words->end_to_end;
  if (!chosen_by_user) options->job = words->job ? g_strdup(words->job) : launchers_job();
  return !words->job || !chosen_by_user ||
         FAIL(error, "--job chooses the experiments by the clock, alike on every host.\nLeave out "
                     "--fixed-line, --fixed-function, --faster, --speedups and --end-to-end.");
}

static bool parse_limits(struct run_options *options, GError **error) {
  const struct run_words *words = &options->words;
  double seconds = 0, percent = 0;
  if (words->duration && !parse_positive(words->duration, "s", 1e9, &seconds))
    return FAIL(error, "\"%s\" is not a duration.\nGive seconds, as in --duration 10.",
                words->duration);
  if (words->max_slowdown && !parse_positive(words->max_slowdown, "%", 1e6, &percent))
    return FAIL(error,
                "\"%s\" is not a slowdown.\nGive a percentage above 0, as in "
                "--max-slowdown 5.",
                words->max_slowdown);
  options->duration_ns = ns_max((duration_ns)(seconds * SECOND), seconds > 0);
  bool chosen_by_user = options->guided || options->speedups || words->end_to_end;
  options->max_slowdown = percent > 0 || chosen_by_user ? percent / 100 : DEFAULT_MAX_SLOWDOWN;
  return true;
}

static bool list_has_empty(char **list) { return list && g_strv_contains((const char **)list, ""); }

/* An empty value is most often a shell variable that was never set. */
static bool check_filled(const struct run_words *words, GError **error) {
  const char *empty = NULL;
#define CHECK_VALUE(member, flag, ...)                                                             \
  if (words->member && !*words->member) empty = flag;
#define CHECK_LIST(member, flag, ...)                                                              \
  if (list_has_empty(words->member)) empty = flag;
#define CHECK_SWITCH(...)
  RUN_OPTIONS(CHECK_VALUE, CHECK_LIST, CHECK_SWITCH)
  return !empty || FAIL(error, "--%s has an empty value.\nGive it one, or leave it out.", empty);
}

bool run_options_parse(struct run_options *options, GError **error) {
  const struct run_words *words = &options->words;
  options->fixed_lines = g_array_new(FALSE, FALSE, sizeof(struct source_line));
  options->guided = words->fixed_lines || words->fixed_functions || words->faster;
  options->by_function = !g_strcmp0(words->granularity, "function");
  options->timer_only = !g_strcmp0(words->sampler, "timer");
  return check_filled(words, error) &&
         check_choice("granularity", words->granularity, (const char *[]){"line", "function", NULL},
                      error) &&
         check_choice("sampler", words->sampler, (const char *[]){"auto", "perf", "timer", NULL},
                      error) &&
         parse_speedups(options, error) && parse_places(options, error) &&
         parse_changes(options, error) && parse_job(options, error) &&
         point_specs_check(words->progress, error) && parse_requests(options, error) &&
         parse_delay(options, error) && parse_limits(options, error);
}

void run_options_finish(struct run_options *options) {
  for (guint i = 0; options->fixed_lines && i < options->fixed_lines->len; i++)
    g_free(g_array_index(options->fixed_lines, struct source_line, i).file);
  g_clear_pointer(&options->fixed_lines, g_array_unref);
  g_clear_pointer(&options->speedups, g_array_unref);
  g_clear_pointer(&options->changes, g_array_unref);
  g_clear_pointer(&options->job, g_free);
  g_clear_pointer(&options->request_ports, g_array_unref);
  run_words_finish(&options->words);
}

char *run_options_output(const struct run_options *options, long pid) {
  GString *path = g_string_new(NULL);
  for (const char *c = options->words.output ?: DEFAULT_PROFILE; *c; c++) {
    bool escape = c[0] == '%' && c[1] && strchr("hp%", c[1]);
    c += escape;
    if (escape && *c == 'h')
      g_string_append(path, g_get_host_name());
    else if (escape && *c == 'p')
      g_string_append_printf(path, "%ld", pid);
    else
      g_string_append_c(path, *c);
  }
  return g_string_free(path, FALSE);
}
