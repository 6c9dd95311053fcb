/* The options of a run, and the channel between the command and the conductor. */
#include "common/channel.h"
#include "common/run_options.h"
#include "unit.h"

#include <sys/socket.h>

/* Parses NAME, VALUE, ... as a bare preload would. Returns the complaint, or NULL. */
static char *parse(struct run_options *options, const char *const *variables) {
  g_autoptr(GError) error = NULL;
  *options = (struct run_options){0};
  for (const char *const *at = variables; *at; at += 2) g_setenv(at[0], at[1], TRUE);
  run_words_read_environment(&options->words);
  for (const char *const *at = variables; *at; at += 2) g_unsetenv(at[0]);
  return run_options_parse(options, &error) ? NULL : g_strdup(error->message);
}

#define PARSE(options, ...) parse(options, (const char *[]){__VA_ARGS__, NULL})

START_TEST(by_default_the_planner_chooses_within_a_budget) {
  struct run_options options;
  ck_assert_ptr_null(PARSE(&options, "CAUSAL_OUTPUT", "", "CAUSAL_END_TO_END", "0"));
  ck_assert(!options.speedups && !options.guided && !options.duration_ns);
  ck_assert(!options.words.end_to_end && options.max_slowdown > 0);
  g_autofree char *output = run_options_output(&options, 1);
  ck_assert_str_eq(output, "profile.causal");
  run_options_finish(&options);
}

START_TEST(values_are_understood) {
  struct run_options options;
  ck_assert_ptr_null(PARSE(&options, "CAUSAL_SPEEDUPS", "0, 25%,100", "CAUSAL_DURATION", "1.5s",
                           "CAUSAL_FIXED_LINE", "./a.c:3,c:/b.c:40", "CAUSAL_MAX_SLOWDOWN", "5%",
                           "CAUSAL_GRANULARITY", "function", "CAUSAL_SAMPLER", "timer"));
  ck_assert_uint_eq(options.speedups->len, 2);
  ck_assert_mem_eq(options.speedups->data, ((uint32_t[]){25, 100}), 2 * sizeof(uint32_t));
  const struct source_line *lines = (struct source_line *)(void *)options.fixed_lines->data;
  ck_assert(!strcmp(lines[0].file, "a.c") && lines[0].line == 3);
  ck_assert(!strcmp(lines[1].file, "c:/b.c") && lines[1].line == 40);
  ck_assert_int_eq(options.duration_ns, 1500 * MILLISECOND);
  ck_assert_double_eq_tol(options.max_slowdown, 0.05, 1e-12);
  ck_assert(options.guided && options.by_function && options.timer_only);
  run_options_finish(&options);
}

START_TEST(chosen_experiments_have_no_budget_and_a_tiny_duration_is_still_one) {
  struct run_options options;
  ck_assert_ptr_null(PARSE(&options, "CAUSAL_FIXED_SPEEDUP", "0", "CAUSAL_DURATION", "1e-15"));
  ck_assert(options.max_slowdown == 0 && options.speedups->len == 0 && options.duration_ns > 0);
  run_options_finish(&options);
}

START_TEST(bad_values_are_named_with_a_cure) {
  static const char *const cases[][2] = {
      {"CAUSAL_SPEEDUPS", "101"},     {"CAUSAL_SPEEDUPS", "-5"},     {"CAUSAL_SPEEDUPS", "2.5"},
      {"CAUSAL_DURATION", "0"},       {"CAUSAL_DURATION", "nan"},    {"CAUSAL_DURATION", "inf"},
      {"CAUSAL_DURATION", "5m"},      {"CAUSAL_MAX_SLOWDOWN", "-1"}, {"CAUSAL_FIXED_LINE", "a.c"},
      {"CAUSAL_FIXED_LINE", "a.c:0"}, {"CAUSAL_FIXED_LINE", "./:3"}, {"CAUSAL_SOURCE_MAP", "/old"},
      {"CAUSAL_GRANULARITY", "file"}, {"CAUSAL_SAMPLER", "magic"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    struct run_options options;
    g_autofree char *complaint = PARSE(&options, cases[i][0], cases[i][1]);
    ck_assert_msg(complaint && strstr(complaint, cases[i][1]) && strchr(complaint, '\n'), "%s",
                  cases[i][1]);
    run_options_finish(&options);
  }
}

START_TEST(speedups_that_a_change_would_ignore_are_refused) {
  struct run_options options;
  g_autofree char *complaint =
      PARSE(&options, "CAUSAL_FASTER", "parse=50", "CAUSAL_SPEEDUPS", "25");
  ck_assert(complaint && strstr(complaint, "Leave out --speedups"));
  run_options_finish(&options);
}

START_TEST(lists_reach_the_conductor_with_their_commas) {
  struct run_words typed = {.fixed_functions = (char *[]){"pair<int, int>::swap", NULL}};
  g_auto(GStrv) environment = run_words_export(&typed, g_new0(char *, 1));
  struct run_options options;
  ck_assert_uint_eq(g_strv_length(environment), 1);
  ck_assert_ptr_null(PARSE(&options, "CAUSAL_FIXED_FUNCTION",
                           g_environ_getenv(environment, "CAUSAL_FIXED_FUNCTION")));
  ck_assert(g_strv_equal((const char **)options.words.fixed_functions,
                         (const char **)typed.fixed_functions));
  run_options_finish(&options);
}

START_TEST(the_output_is_filled_in) {
  g_autofree char *path = run_options_output(&(struct run_options){{"%h.%p.%%p.%x%"}}, 77);
  g_autofree char *expected = g_strconcat(g_get_host_name(), ".77.%p.%x%", NULL);
  ck_assert_str_eq(path, expected);
}

START_TEST(any_text_crosses_the_channel_whole) {
  int ends[2];
  struct channel speaker, listener;
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  channel_init(&speaker, ends[0]);
  channel_init(&listener, ends[1]);
  g_autofree char *padding = g_strnfill(10000, 'x');
  g_autofree char *sent = g_strconcat(" two\nlines \\n \xff\"", padding, NULL);
  channel_say(&speaker, SAY_NOTE, sent);
  channel_finish(&speaker);
  g_autofree char *word = NULL;
  g_autofree char *text = NULL;
  while (!channel_take(&listener, &word, &text)) channel_fill(&listener);
  ck_assert(!strcmp(word, SAY_NOTE) && !strcmp(text, sent));
  channel_say(&listener, SAY_READY, NULL); /* to nobody, which must not kill us */
  channel_fill(&listener);
  ck_assert_int_eq(listener.descriptor, -1);
  channel_finish(&listener);
}

START_TEST(a_damaged_message_does_not_hold_up_the_next) {
  static const char bytes[] = "\0\nnote cut\\\nready\n";
  static const char *const expected[][2] = {{"", ""}, {SAY_NOTE, "cut"}, {SAY_READY, ""}};
  struct channel listener;
  channel_init(&listener, -1);
  g_string_append_len(listener.unread, bytes, sizeof bytes - 1);
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING);
  for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
    g_autofree char *word = NULL;
    g_autofree char *text = NULL;
    ck_assert(channel_take(&listener, &word, &text));
    ck_assert(!strcmp(word, expected[i][0]) && !strcmp(text, expected[i][1]));
  }
  channel_finish(&listener);
}

UNIT_MAIN("run_options", by_default_the_planner_chooses_within_a_budget, values_are_understood,
          chosen_experiments_have_no_budget_and_a_tiny_duration_is_still_one,
          bad_values_are_named_with_a_cure, speedups_that_a_change_would_ignore_are_refused,
          lists_reach_the_conductor_with_their_commas, the_output_is_filled_in,
          any_text_crosses_the_channel_whole, a_damaged_message_does_not_hold_up_the_next)
