/* How hotspots, annotate and diff name places and show gains as text. */
#pragma once

#include "analysis/hotspots/calltree.h"
#include "analysis/predict/predict.h"
#include "output/table.h"

/* Whether every run has real times, and not only the plain counts of folded stacks. */
bool times_are_known(const GPtrArray *runs);

/* Whether `causal run` made any of them. */
bool has_recorded_run(const GPtrArray *runs);

/* The function's name, marked if it is inlined or in the kernel. */
char *place_label(const struct place *place);

/* Its file and line, or else its module, or "". */
char *place_location(const struct place *place);

enum { NARROW_TERMINAL = 72, WIDE_TERMINAL = 110 };

static inline bool verdict_gains(enum verdict verdict) {
  return verdict == VERDICT_WORTH_IT || verdict == VERDICT_SMALL_GAIN;
}

enum style verdict_style(enum verdict verdict);

/* Such as "9.1%" and "8.2 to 10.0". Most lines gain less than 1%, and those get a second decimal.
 */
char *saving_text(struct estimate saved);
char *interval_text(struct estimate saved);

/* Such as "3.0% (1.0 to 5.0)". */
char *saving_with_interval(struct estimate saved);

/* A saving below zero, as the loss that it is. */
static inline struct estimate negated(struct estimate saved) {
  return (struct estimate){-saved.value, -saved.high, -saved.low};
}

/* Such as "+9.1% [8.2, 10.0]". The interval is left out on a terminal under `needed_width`. */
char *estimate_text(struct estimate estimate, int needed_width);

/* Adds that as a cell, coloured by its verdict; empty for NULL. */
void table_gain_cell(struct table *table, const struct line_prediction *prediction,
                     int needed_width);

/* Says what the Gain column means for `point`. */
void print_gain_legend(const struct point_prediction *point, const char *addition);

/* "virtual speedups" or "real slowdowns". */
const char *method_text(enum method method);

/* A doubt's cause and cure, with its place if the predictions know it. Borrowed. */
const char *doubt_in_full(const struct predictions *predictions, enum doubt doubt);

/* Whether one of the predictions' warnings is in fact the result of `causal run --faster`. */
bool warning_is_result(const char *warning);

/* Adds to `warnings` (of char *) those of `predictions`, if `causal run` made any of the runs. */
void add_prediction_warnings(GPtrArray *warnings, const GPtrArray *runs,
                             const struct predictions *predictions);
