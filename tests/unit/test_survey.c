#include "analysis/points/background.h"
#include "analysis/points/survey.h"
#include "builder.h"
#include "unit.h"

enum { SLICES = 4 };
#define SLICE (100 * MILLISECOND)

static struct candidate measured(const int64_t visits[SLICES]) {
  struct candidate candidate = {.kind = CANDIDATE_FUNCTION, .hit_ns = 5 * MICROSECOND};
  for (int i = 0; i < SLICES; i++) candidate_add_slice(&candidate, visits[i], SLICE);
  return candidate;
}

static enum fitness fitness_of(const int64_t visits[SLICES]) {
  struct candidate candidate = measured(visits);
  return candidate_fitness(&candidate);
}

START_TEST(figures_follow_from_slices) {
  struct candidate candidate = measured((int64_t[]){50, 150, 50, 150});
  ck_assert_double_eq_tol(candidate_rate(&candidate), 1000, 1e-9);
  ck_assert_double_eq_tol(candidate_variation(&candidate), 0.5, 1e-9);
  ck_assert_double_eq_tol(candidate_cost(&candidate), 0.005, 1e-9);
}

START_TEST(a_slow_beat_does_not_vary) {
  struct candidate candidate = measured((int64_t[]){1, 2, 1, 2});
  ck_assert_double_eq_tol(candidate_variation(&candidate), 0, 1e-6);
}

START_TEST(each_fault_has_its_verdict) {
  ck_assert_int_eq(fitness_of((int64_t[]){90, 110, 90, 110}), FITNESS_GOOD);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 200, 0, 200}), FITNESS_UNSTEADY);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 1, 0, 1}), FITNESS_RARE);
  ck_assert_int_eq(fitness_of((int64_t[]){3000, 3000, 3000, 3000}), FITNESS_TOO_HOT);
  ck_assert_int_eq(fitness_of((int64_t[]){0, 0, 0, 0}), FITNESS_UNVISITED);
  ck_assert_int_eq(fitness_of((int64_t[]){-1, INT64_MAX, -1, 5}), FITNESS_UNMEASURED);
}

static void add_candidate(struct survey *survey, const char *name, enum candidate_kind kind,
                          double share, bool polls) {
  struct candidate candidate = measured((int64_t[]){90, 110, 90, 110});
  candidate.name = g_strdup(name);
  candidate.binary = g_strdup("/app");
  candidate.kind = kind;
  candidate.share = share;
  candidate.polls = polls;
  g_array_append_val(survey->candidates, candidate);
}

START_TEST(a_saved_survey_ranks_by_verdict_then_kind_then_share) {
  struct survey saved, loaded;
  survey_init(&saved);
  survey_init(&loaded);
  add_candidate(&saved, "turn", CANDIDATE_FUNCTION, 1, true);
  add_candidate(&saved, "call:write", CANDIDATE_CALL, 0, false);
  add_candidate(&saved, "parse", CANDIDATE_FUNCTION, 0.2, false);
  add_candidate(&saved, "serve", CANDIDATE_FUNCTION, 0.9, false);
  add_candidate(&saved, "item", CANDIDATE_MARKED, 0, false);
  g_ptr_array_add(saved.warnings, g_strdup("Mind this."));
  g_autoptr(GBytes) bytes = survey_encode(&saved);
  survey_decode(&loaded, bytes);

  survey_rank(&loaded);
  g_autoptr(GString) order = g_string_new(NULL);
  for (guint i = 0; i < loaded.candidates->len; i++)
    g_string_append_printf(order, "%s ",
                           g_array_index(loaded.candidates, struct candidate, i).name);
  ck_assert_str_eq(order->str, "item serve parse call:write turn ");
  ck_assert_str_eq(loaded.warnings->pdata[0], "Mind this.");
  survey_finish(&saved);
  survey_finish(&loaded);
}

/* Whether a caller whose rate varies by 70% comes before its callee. */
static bool caller_leads(int64_t callee_swing, enum candidate_kind kind) {
  struct candidate caller = measured((int64_t[]){30, 170, 30, 170});
  int64_t low = 100 - callee_swing, high = 100 + callee_swing;
  struct candidate callee = measured((int64_t[]){low, high, low, high});
  caller.share = 1;
  caller.kind = kind;
  struct survey survey;
  survey_init(&survey);
  g_array_append_val(survey.candidates, callee);
  g_array_append_val(survey.candidates, caller);
  survey_rank(&survey);
  bool leads = g_array_index(survey.candidates, struct candidate, 0).share > 0;
  survey_finish(&survey);
  return leads;
}

START_TEST(variation_that_all_share_decides_nothing) {
  ck_assert(caller_leads(50, CANDIDATE_FUNCTION));
  ck_assert(!caller_leads(10, CANDIDATE_FUNCTION));
  ck_assert(caller_leads(10, CANDIDATE_MARKED));
}

START_TEST(a_thread_is_not_judged_by_the_launcher_that_it_was) {
  struct profile *profile = profile_new();
  struct run *run = profile_add_run(profile, "launched");
  const struct {
    int tid;
    const char *stack;
    int64_t count;
  } threads[] = {{7, "launch@launcher.c:1", 1}, {7, "main@app.c:1", 300}, {8, "tidy@app.c:9", 5}};
  for (uint32_t i = 0; i < G_N_ELEMENTS(threads); i++) {
    /* The launcher gets a team of its own by passing for a thread of another process. */
    ADD(run, threads, thread, i ? 7 : 6, threads[i].tid, threads[i].stack);
    uint32_t sample = add_samples(run, threads[i].stack, SAMPLE_USER, threads[i].count);
    RUN_AT(run, samples, sample, sample)->thread = i;
  }
  g_autoptr(GHashTable) background = background_threads(run);
  ck_assert(!g_hash_table_contains(background, GINT_TO_POINTER(7)));
  ck_assert(g_hash_table_contains(background, GINT_TO_POINTER(8)));
  profile_free(profile);
}

UNIT_MAIN("survey", a_thread_is_not_judged_by_the_launcher_that_it_was, figures_follow_from_slices,
          variation_that_all_share_decides_nothing, a_slow_beat_does_not_vary,
          each_fault_has_its_verdict, a_saved_survey_ranks_by_verdict_then_kind_then_share)
