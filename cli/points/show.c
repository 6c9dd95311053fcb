#include "points/show.h"

#include "common/text.h"
#include "table.h"

#include <stdio.h>

enum { MOST_ROWS_OF_A_KIND = 8 };

static const char *const kind_words[] = {
    [PROSPECT_MARKED] = "marked", [PROSPECT_FUNCTION] = "function", [PROSPECT_CALL] = "call"};

static const char *const fitness_words[] = {[FITNESS_GOOD] = "good",
                                            [FITNESS_UNSTEADY] = "unsteady",
                                            [FITNESS_RARE] = "rare",
                                            [FITNESS_EVENT_LOOP] = "event-loop",
                                            [FITNESS_TOO_HOT] = "too-hot",
                                            [FITNESS_UNVISITED] = "unvisited",
                                            [FITNESS_UNMEASURED] = "unmeasured"};

static const struct prospect *prospect_at(const struct survey *survey, guint index) {
  return &g_array_index(survey->prospects, struct prospect, index);
}

/* NULL if nothing can serve. A point that is not good still gives answers, only later. */
static const struct prospect *best_prospect(const struct survey *survey) {
  const struct prospect *best = survey->prospects->len ? prospect_at(survey, 0) : NULL;
  return best && prospect_fitness(best) <= FITNESS_RARE ? best : NULL;
}

static void append_word(GString *line, const char *word) {
  bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%")];
  g_autofree char *valid = g_utf8_make_valid(word, -1);
  g_autofree char *quoted = plain ? NULL : g_shell_quote(valid);
  g_string_append_printf(line, " %s", quoted ?: word);
}

static char *run_command(const struct prospect *best, const struct suggestion *how) {
  GString *line = g_string_new(best ? "causal run" : "causal run --end-to-end -n 40");
  if (best && best->kind != PROSPECT_MARKED) {
    append_word(line, "--progress");
    append_word(line, best->name);
  }
  for (char **pattern = how->binary_scope; pattern && *pattern; pattern++) {
    append_word(line, "--binary-scope");
    append_word(line, *pattern);
  }
  append_word(line, "---");
  for (char **word = how->command; *word; word++) append_word(line, *word);
  return g_string_free(line, FALSE);
}

static bool has_rate(const struct prospect *prospect) {
  return prospect->slices && !prospect->too_hot;
}

static json_t *real_if(bool known, double value) { return known ? json_real(value) : json_null(); }

static json_t *prospect_json(const struct prospect *prospect) {
  bool measured = has_rate(prospect), function = prospect->kind == PROSPECT_FUNCTION;
  return json_pack("{ss ss ss ss? so so so so}", "name", prospect->name, "kind",
                   kind_words[prospect->kind], "verdict", fitness_words[prospect_fitness(prospect)],
                   "binary", function ? prospect->binary : NULL, "visits_per_second",
                   real_if(measured, prospect_rate(prospect)), "variation",
                   real_if(measured, 100 * prospect_variation(prospect)), "share",
                   real_if(function, 100 * prospect->share), "cost",
                   real_if(measured, 100 * prospect_cost(prospect)));
}

static int print_json(const struct survey *survey, const char *command) {
  const struct prospect *best = best_prospect(survey);
  json_t *candidates = json_array();
  for (guint i = 0; i < survey->prospects->len; i++)
    json_array_append_new(candidates, prospect_json(prospect_at(survey, i)));
  return terminal_print_json(json_pack("{ss? ss so so}", "suggestion", best ? best->name : NULL,
                                       "command", command, "candidates", candidates, "warnings",
                                       terminal_json_strings(survey->warnings)));
}

static void figure_cell(struct table *table, bool known, int decimals, double value,
                        const char *unit) {
  table_take_cell(table, STYLE_PLAIN,
                  known ? g_strdup_printf("%.*f%s", decimals, value, unit) : NULL);
}

static void add_row(struct table *table, const struct prospect *prospect) {
  enum fitness fitness = prospect_fitness(prospect);
  bool measured = has_rate(prospect), function = prospect->kind == PROSPECT_FUNCTION;
  double rate = prospect_rate(prospect);
  table_cell(table, STYLE_PLAIN, "%s%s", prospect->name,
             prospect->kind == PROSPECT_MARKED ? " (in the source)" : "");
  table_cell(table, fitness == FITNESS_GOOD ? STYLE_GOOD : STYLE_DIM, "%s", fitness_words[fitness]);
  figure_cell(table, measured, rate < 100, rate, "");
  figure_cell(table, measured, 0, 100 * prospect_variation(prospect), "%");
  figure_cell(table, function, 0, 100 * prospect->share, "%");
  figure_cell(table, measured && function, 1, 100 * prospect_cost(prospect), "%");
  table_take_cell(table, STYLE_DIM, function ? g_path_get_basename(prospect->binary) : NULL);
}

static void print_table(const struct survey *survey) {
  guint rows[PROSPECT_KINDS] = {0};
  if (!survey->prospects->len || prospect_fitness(prospect_at(survey, 0)) >= FITNESS_UNVISITED)
    return;
  struct table *table = table_new();
  table_column(table, "Point", FIT_LEFT);
  table_column(table, "Verdict", FIT_LEFT);
  table_column(table, "Visits/s", FIT_RIGHT);
  table_optional_column(table, "Varies", FIT_RIGHT);
  table_optional_column(table, "Samples", FIT_RIGHT);
  table_optional_column(table, "Cost", FIT_RIGHT);
  table_optional_column(table, "Binary", FIT_LEFT);
  for (guint i = 0; i < survey->prospects->len; i++) {
    const struct prospect *prospect = prospect_at(survey, i);
    if (prospect_fitness(prospect) < FITNESS_UNVISITED &&
        rows[prospect->kind]++ < MOST_ROWS_OF_A_KIND)
      add_row(table, prospect);
  }
  table_print(table);
  putchar('\n');
}

static const char *advice_for(const struct prospect *best) {
  if (!best)
    return "Nothing was seen to be visited at a useful rate. If the program needs load or more "
           "time, give it those (--duration). If it is short, count whole runs:";
  if (prospect_fitness(best) != FITNESS_GOOD)
    return "No point is both steady and frequent, so answers will take longer. The best is:";
  if (best->kind == PROSPECT_MARKED) return "The program has a good point of its own:";
  return "Choose a point that is reached once for each piece of work that you care about. The "
         "likeliest is:";
}

int points_show(const struct survey *survey, const struct suggestion *how) {
  g_autofree char *command = run_command(best_prospect(survey), how);
  if (how->json) return print_json(survey, command);
  print_table(survey);
  terminal_print_wrapped("", STYLE_PLAIN, advice_for(best_prospect(survey)));
  g_autofree char *printable = text_printable(command);
  printf("\n  %s%s%s\n", terminal_style(STYLE_BOLD), printable, terminal_style(STYLE_PLAIN));
  terminal_print_warnings(survey->warnings);
  return terminal_finish();
}
