#include "conductor/experiment/learner.h"

#include "analysis/predict/warnings.h"
#include "conductor/experiment/method.h"
#include "conductor/messages/notes.h"
#include "profile/reader.h"

#include <sys/stat.h>

enum { LARGEST_RECALL_BYTES = 8 << 20 };
/* The wait between two analyses, against the time that one takes, and against the run so far. */
enum { TIMES_LEARNING = 150, PART_OF_RUN = 10 };

void learner_finish(struct learner *learner) { g_free(learner->headline); }

void learner_recall(struct learner *learner, const char *path) {
  struct stat status;
  if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_RECALL_BYTES)
    return;
  struct profile *earlier = profile_new();
  if (profile_read(earlier, path, NULL))
    for (guint i = earlier->runs->len; i--;)
      if (strcmp(((struct run *)earlier->runs->pdata[i])->id, learner->run->id) != 0)
        g_ptr_array_insert(learner->profile->runs, 0, g_ptr_array_steal_index(earlier->runs, i));
  profile_free(earlier);
}

bool learner_sees_other_builds(const struct learner *learner) {
  g_autoptr(GPtrArray) builds = profile_builds(learner->profile);
  return builds->len > 1;
}

static struct predictions *predict_own_build(const struct learner *learner) {
  g_autoptr(GPtrArray) builds = profile_builds(learner->profile);
  guint own = 0;
  while (own + 1 < builds->len &&
         !g_ptr_array_find(((struct build *)builds->pdata[own])->runs, learner->run, NULL))
    own++;
  return predict_lines(((struct build *)builds->pdata[own])->runs, METRIC_MEAN);
}

static void take_stock(struct learner *learner, const struct predictions *predictions) {
  g_clear_pointer(&learner->headline, g_free);
  const struct point_prediction *point =
      predictions->points->len ? AT(predictions->points, point_prediction, 0) : NULL;
  learner->planner->settled = point && point->settled;
  if (!point || !point->lines->len) return;
  const struct line_prediction *best = AT(point->lines, line_prediction, 0);
  g_autofree char *file = g_path_get_basename(best->file);
  g_autofree char *name = best->kind == TARGET_LINE ? g_strdup_printf("%s:%u", file, best->line)
                                                    : g_strdup(best->function);
  learner->headline = g_strdup_printf("halving %s saves %.0f%% (%.0f to %.0f)", name,
                                      best->impact.value, best->impact.low, best->impact.high);
}

void learner_turn_to_slowdowns(struct learner *learner, const char *reason) {
  if (!reason || learner->planner->slows) return;
  planner_turn_to_slowdowns(learner->planner);
  learner->due_ns = 0;
  note_add(learner->run, NOTE_SLOWDOWNS,
           "The program was tested by real slowdowns, since %s. They do not show where another "
           "bottleneck takes over, so a large gain is the most that can be had.",
           reason);
}

void learner_learn(struct learner *learner, duration_ns elapsed_ns, instant_ns now) {
  duration_ns cpu_before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
  struct predictions *predictions = predict_own_build(learner);
  struct planner *planner = learner->planner;
  take_stock(learner, predictions);
  enum check check = method_check(predictions);
  planner->check_unclear = check == CHECK_UNCLEAR;
  if (check == CHECK_FAILS) learner_turn_to_slowdowns(learner, CHECK_FAILED_REASON);
  planner_set_candidates(
      planner, candidates_list(predictions, learner->run, learner->options, planner->slows));
  guint index = 0;
  if (g_ptr_array_find(predictions->runs, learner->run, &index))
    selector_name_kinds(learner->selector, predictions->contexts,
                        &predictions->contexts->numbers[index]);
  predictions_free(predictions);
  duration_ns cost_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  /* While the run is young, a stale plan costs more than an analysis does. */
  learner->due_ns = now + ns_clamp(TIMES_LEARNING * cost_ns, elapsed_ns / PART_OF_RUN,
                                   MAX(elapsed_ns, 10 * cost_ns));
}
