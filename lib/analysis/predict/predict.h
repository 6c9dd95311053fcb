/* From experiments to predictions. A pure function of the runs. docs/statistics.md has the method.
 */
#pragma once

#include "analysis/predict/estimate.h"
#include "profile/profile.h"

struct curve_entry {
  uint32_t line_speedup; /* percent */
  struct estimate program_speedup;
  uint32_t experiments; /* on this very code, at this speedup */
};

enum verdict {
  VERDICT_WORTH_IT,
  VERDICT_NO_EFFECT,
  VERDICT_HARMFUL,
  VERDICT_UNSURE,
  VERDICT_SMALL_GAIN
};

/* What a figure rests on: experiments on the code's group, or also on that very code. */
enum basis { BASIS_GROUP, BASIS_OWN };

enum method { METHOD_VIRTUAL, METHOD_SLOWDOWN };

/* Strings are borrowed from the runs or the predictions. */
struct line_prediction {
  enum target_kind kind;
  const char *file, *function,
      *source; /* "" if unknown. A thread's or path's name is `function`. */
  uint32_t line;
  uint32_t experiments; /* on this very code */
  int64_t samples;
  double share;           /* percent of all sampled time, waits for other threads left out */
  struct estimate impact; /* if it took half its time */
  GArray *curve;          /* of struct curve_entry, by rising speedup, from 0 */
  enum verdict verdict;
  uint32_t doubts; /* of enum doubt: those that touch this figure */
  enum basis basis;
  double criticality; /* the cost saved for each unit of time taken off it, before any bend */
  double self_share; /* as `share`, but for a function without the user's functions that it calls */
  bool at_most;      /* the gain is large enough for a bend, and nothing has looked for one */
  uint32_t subject;  /* in the predictions' contexts */
};

struct point_prediction {
  const char *name;
  enum point_kind kind;
  int64_t visits;
  uint32_t experiments;     /* that measured it, baselines included */
  double baseline_ns;       /* its period, or the metric of its latency; 0 if never measured */
  double baseline_error_ns; /* half the width of a 95% interval */
  GArray *lines;            /* of struct line_prediction: those with a figure, best first */
  bool settled;             /* the top of the ranking is sure */
  double seconds_to_settle; /* a guess at how much longer to run; 0 if settled or unknown */
  GArray *wholes; /* the same for functions, files, kinds of thread and call paths, in that order */
  bool is_work;   /* no point was marked: a visit is a microsecond of the program's own work */
  enum method method;
  double explained;    /* the percent of its cost that the run's code accounts for; 0 if unknown */
  struct model *model; /* analysis/predict/model.h */
};

/* What is predicted for a flow. Other points have only a mean. */
enum metric { METRIC_MEAN, METRIC_P50, METRIC_P90, METRIC_P99 };

double metric_quantile(enum metric metric);

struct predictions {
  GArray *points;      /* of struct point_prediction, the best measured first */
  GPtrArray *warnings; /* of char *: the runs' notes, and why any result is missing, with cures */
  int64_t samples;
  GPtrArray *runs;
  struct contexts *contexts;
  struct tests *tests;
};

/* `runs` holds struct run *, all of one build. They must outlive the result. */
struct predictions *predict(const GPtrArray *runs, enum metric metric);

/* The same, with no `wholes`, which is quicker. */
struct predictions *predict_lines(const GPtrArray *runs, enum metric metric);

/* The same, with only the points' models and baselines. */
struct predictions *predict_models(const GPtrArray *runs, enum metric metric);

void predictions_free(struct predictions *predictions);

/* "worth speeding up", "small gain", "no effect", "harmful" or "not enough data". */
const char *verdict_text(enum verdict verdict);

/* A sentence that gives the cause of one doubt, and its cure. */
const char *doubt_text(enum doubt doubt);
