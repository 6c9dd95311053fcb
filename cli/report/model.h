/* All that the text, JSON and HTML reports are rendered from. */
#pragma once

#include "analysis/explain/threads.h"
#include "analysis/hotspots/overview.h"
#include "report/ranges.h"
#include "report/sources.h"
#include "support.h"

/* Strings are NULL if not given. */
struct report_options {
  enum metric metric;
  const char *point; /* the name of the points to show */
  const char *source_dir;
};

struct report {
  const struct input *input;
  enum metric metric;
  const char *source_dir;
  struct report_sources *sources;
  GHashTable *passing; /* the names of the functions that only pass through */
  struct predictions *predictions;
  struct overview *overview;
  struct thread_summary threads;
  struct ranges *ranges;
  GArray *speedups;     /* of uint32_t, rising: those to show, which the user may have asked for */
  GPtrArray *points;    /* of struct point_prediction *: those to show */
  GPtrArray *warnings;  /* of char *: the input's, then the predictions' */
  GHashTable *tails;    /* each trailing part of a source path, to that path, or "" if several */
  char *tested_changes; /* what `causal run --faster` found, if no line has a figure; or NULL */
};

enum { METRIC_COUNT = METRIC_P99 + 1, DOUBT_COUNT = 7, CHAINS_PER_LINE = 3 };
G_STATIC_ASSERT(DOUBT_LAST == 1 << (DOUBT_COUNT - 1));

#define POINT_LINE(point, index) (&g_array_index((point)->lines, struct line_prediction, (index)))
#define REPORT_HOT_LINE(report, index)                                                             \
  (&g_array_index((report)->overview->hot_lines, struct hot_line, (index)))

/* `input` must outlive the report. */
void report_init(struct report *report, const struct input *input, struct report_options options);
void report_finish(struct report *report);

/* The first point to show that has a tested line, or NULL. */
const struct point_prediction *report_leading_point(const struct report *report);

/* The warnings, borrowed, but for those that only repeat one of `doubts` (of enum doubt). */
GPtrArray *report_warnings_beyond(const struct report *report, uint32_t doubts);

/* The latest run. */
const struct run *report_run(const struct report *report);

/* "mean", "p50", "p90" or "p99". */
const char *metric_name(enum metric metric);

/* The report's metric for a flow, and the mean for any other point. */
const char *report_metric_name(const struct report *report, const struct point_prediction *point);

/* The speedup that the answer is for: halving, unless only others were asked for. */
uint32_t report_speedup(const struct report *report);

/* What taking `speedup` percent off a line, or off one of the point's wholes, saves. */
struct estimate report_saving(const struct point_prediction *point,
                              const struct line_prediction *line, uint32_t speedup);

/* The first of `figures` (of struct line_prediction) of that kind that surely gains, and is not
 * folded; or NULL. */
const struct line_prediction *report_best(const struct report *report, const GArray *figures,
                                          enum target_kind kind);

/* Whether it is a function that a ranking leaves out, since it only passes through. */
bool report_folds(const struct report *report, const struct line_prediction *line);

/* As little of the path as tells it from the other files. */
const char *report_file_label(const struct report *report, const char *path);

/* That, and ":LINE". Printable. */
char *report_label(const struct report *report, const char *file, uint32_t line);

/* The same for a line, "NAME()" for a function, and a name that `causal whatif` takes for others.
 */
char *report_line_label(const struct report *report, const struct line_prediction *line);
char *report_hot_label(const struct report *report, const struct hot_line *line);
