/* causal whatif: predicts several changes together, from a saved profile. */
#include "commands.h"
#include "output/choices.h"
#include "output/figures.h"
#include "output/terminal.h"
#include "support.h"
#include "whatif/unsampled.h"
#include "whatif/view.h"

static const char *const metric_names[] = {"mean", "p50", "p90", "p99", NULL};

struct options {
  char **faster;
  char *point, *metric;
  gboolean json;
  struct input_options input;
};

static bool read_options(struct options *options, int *argc, char ***argv) {
  static const struct command_help help = {
      "--faster TARGET=PERCENT... [PROFILE...]",
      "Predicts what several changes would save together, and what then sets the pace.",
      "causal whatif --faster parse.c:88=50 --faster checksum=30\n"
      "causal whatif --faster src/codec/=25 --faster memcpy@caller=copy_frame=100"};
  const GOptionEntry entries[] = {
      {"faster", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options->faster,
       "Take this share of its time off a target", "TARGET=PERCENT"},
      {"point", 0, 0, G_OPTION_ARG_FILENAME, &options->point, "Show only this point", "NAME"},
      {"metric", 0, 0, G_OPTION_ARG_STRING, &options->metric, "What to predict of a flow",
       "mean|p50|p90|p99"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print JSON"},
      INPUT_OPTION_ENTRIES(options->input),
      {NULL}};
  return parse_options(&help, entries, argc, argv);
}

/* The changes that the latest `causal run --faster` tested, or NULL. */
static GArray *changes_tested(const GPtrArray *runs) {
  for (guint r = runs->len; r--;) {
    const struct run *run = runs->pdata[r];
    for (guint i = 0; i < run->groups->len; i++) {
      if (RUN_AT(run, groups, group, i)->level != LEVEL_CHANGES) continue;
      g_auto(GStrv) texts = g_strsplit(RUN_AT(run, groups, group, i)->changes, "\n", -1);
      return changes_parse(texts, NULL);
    }
  }
  return NULL;
}

static void add_warning(struct whatif_view *view, char *text) {
  if (g_ptr_array_find_with_equal_func(view->warnings, text, g_str_equal, NULL))
    g_free(text);
  else
    g_ptr_array_add(view->warnings, text);
}

static bool is_doubt(const char *warning) {
  for (uint32_t doubt = 1; doubt <= DOUBT_LAST; doubt *= 2)
    if (g_str_has_prefix(warning, doubt_text(doubt))) return true;
  return false;
}

/* Doubts are left to the answers that they touch. */
static void warn_of_runs(struct whatif_view *view, const struct predictions *predictions) {
  for (guint i = 0; i < predictions->warnings->len; i++) {
    const char *warning = predictions->warnings->pdata[i];
    if (!is_doubt(warning) && !warning_is_result(warning)) add_warning(view, g_strdup(warning));
  }
}

static void answer(struct whatif_view *view, const struct predictions *predictions,
                   const struct point_prediction *point, const GArray *cover, enum metric metric) {
  struct whatif_answer found = {point,
                                metric_names[point->kind == POINT_FLOW ? metric : METRIC_MEAN],
                                whatif_predict(point->model, cover)};
  if (!found.whatif.answered && point->model->windows.arms->len)
    add_warning(view, g_strdup_printf("No experiment bears on what that code does to \"%s\", so it "
                                      "has no figure. Run longer, or test the change with `causal "
                                      "run --faster`.",
                                      point->name));
  if (!found.whatif.answered) return;
  g_array_append_val(view->answers, found);
  if (found.whatif.gain.unknown > 0.01)
    add_warning(view,
                g_strdup_printf("No experiment at \"%s\" bears on %.0f%% of the time that "
                                "changes, so that counts as no gain. To test everything, add a "
                                "run without --fixed-line, --fixed-function and --faster.",
                                point->name, 100 * found.whatif.gain.unknown));
  for (uint32_t doubt = 1; doubt <= DOUBT_LAST; doubt *= 2)
    if (found.whatif.gain.doubts & doubt)
      add_warning(view, g_strdup(doubt_in_full(predictions, doubt)));
}

static int show(const struct options *options, const struct predictions *predictions,
                struct whatif_view *view, enum metric metric) {
  const struct point_prediction *chosen = NULL;
  if (!choose_point(predictions, options->point, &chosen)) return EXIT_FAILURE;
  g_autofree bool *sampled = g_new0(bool, view->changes->len + 1);
  g_autoptr(GArray) cover = cover_changes(predictions->contexts, view->changes, sampled);
  view->sampled = sampled;
  if (!warn_of_unsampled(view, predictions->contexts)) return EXIT_FAILURE;
  for (guint i = 0; i < predictions->points->len; i++) {
    const struct point_prediction *point = AT(predictions->points, point_prediction, i);
    if (!options->point || !strcmp(point->name, chosen->name))
      answer(view, predictions, point, cover, metric);
  }
  if (!view->answers->len) {
    complain("no experiment in the profile bears on that code.\n`causal report%s%s` says why, or "
             "test it "
             "with `causal run --faster`.",
             metric == METRIC_MEAN ? "" : " --metric ",
             metric == METRIC_MEAN ? "" : metric_names[metric]);
    return EXIT_FAILURE;
  }
  warn_of_runs(view, predictions);
  if (!options->json) whatif_print_text(view);
  return options->json ? terminal_print_json(whatif_json(view)) : terminal_finish();
}

/* Complains of a change that stands where a profile should. */
static bool check_paths(char **paths, int count) {
  for (int i = 0; i < count; i++) {
    if (g_file_test(paths[i], G_FILE_TEST_EXISTS)) continue;
    g_autoptr(GArray) change = changes_parse((char *[]){paths[i], NULL}, NULL);
    if (!change) continue;
    complain("there is no profile called %s.\nIf that is a change, put --faster before it.",
             paths[i]);
    return false;
  }
  return true;
}

static int load_and_show(const struct options *options, const GArray *asked, enum metric metric,
                         int argc, char **argv) {
  struct input input = {0};
  if (!check_paths(argv + 1, argc - 1)) return EXIT_USAGE;
  if (!input_load(&input, argv + 1, argc - 1, &options->input)) return EXIT_FAILURE;
  g_autoptr(GArray) tested = asked ? NULL : changes_tested(input.runs);
  int status = EXIT_USAGE;
  if (asked || tested) {
    g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(struct whatif_answer));
    struct whatif_view view = {asked ?: tested, NULL, answers, input.warnings, !asked};
    /* The lines' doubts bring the warnings that say where each cause lies. */
    struct predictions *predictions = predict_lines(input.runs, metric);
    status = show(options, predictions, &view, metric);
    predictions_free(predictions);
  } else {
    complain("whatif needs a change to predict.\nGive one, as in --faster parse.c:88=50.");
  }
  input_finish(&input);
  return status;
}

int command_whatif(int argc, char **argv) {
  struct options options = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) changes = NULL;
  int metric = read_options(&options, &argc, &argv)
                   ? choose_word("--metric", options.metric, metric_names)
                   : -1;
  if (metric >= 0 && options.faster && !(changes = changes_parse(options.faster, &error)))
    complain("%s", error->message);
  int status =
      metric < 0 || error ? EXIT_USAGE : load_and_show(&options, changes, metric, argc, argv);
  g_strfreev(options.faster);
  char *strings[] = {options.point, options.metric, options.input.build, options.input.unit};
  for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) g_free(strings[i]);
  return status;
}
