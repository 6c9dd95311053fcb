/* Every number that the estimator and the planner are tuned by. docs/statistics.md explains them.
 */
#pragma once

#include "common/units.h"

/* clang-format off */

/* What a figure is */
#define IMPACT_SPEEDUP 50      /* percent: a figure is the gain from halving */
#define NOTABLE_POINTS 1.0     /* a sure gain below this is small */
#define NEGLIGIBLE_POINTS 2.0  /* "no effect" needs an interval within this of zero, */
#define SLACK_CRITICALITY 0.35 /* and code that is at most this critical */
#define DOUBTED_SHARE 0.05     /* of a segment's samples, for a doubt to touch its lines */

/* Fitting */
#define DRAWS 64                 /* of the bootstrap */
#define OUTLIER_DEVIATIONS 2.5   /* a window counts as no further out than this */
#define QUIET_QUANTILE 0.35      /* of windows' costs: stands for an undisturbed one */
#define BORROWED_FREEDOM 4.0     /* how many of an arm's own blocks the common noise counts for */
#define SURE_DEVIATIONS 3.0      /* to split a group, find a bend, or refuse a measure of work */
#define GENTLE_REACH 0.21        /* the share of a thread's time that can go before a bend is likely */
#define SLIGHT_BEND 0.93         /* of the straight line: an arm that gains more sets no ceiling */
#define REQUESTS_BEYOND 5        /* a percentile, for it to be told */
#define MOST_FITTED_ARMS 160     /* those with the most windows */

/* Telling threads apart */
#define SAME_CODE_SHARE 0.6   /* of one kind's time in another's functions, to be tested as one */
#define SLEEPER_SHARE 0.8     /* of its time asleep, for a kind to be tested with the idle ones */
#define LINKED_SHARE 0.02     /* of its time waiting or waited for, for a kind not to run freely */
#define SMALLEST_SEGMENT 0.002 /* of all time; smaller ones are pooled */

/* Planning */
#define GENTLE_SPEEDUP 20        /* percent */
#define FULL_SPEEDUP 90          /* percent: finds a bend that halving does not reach */
#define NOISY_WINDOW 0.04        /* its deviation, above which large groups are mostly halved */
#define SMALLEST_GROUP 0.03      /* of the run's length, to get experiments of its own */
#define CONFIRMED_LINES 4        /* the best, which get experiments of their own */
#define FEWEST_WINDOWS 3         /* of an arm that can change the ranking */
#define SHORTEST_WINDOW (8 * MILLISECOND)
#define USUAL_WINDOW (50 * MILLISECOND)
#define LONGEST_WINDOW (400 * MILLISECOND)
#define WINDOWS_PER_RUN 40       /* a window is this part of the run so far, up to the usual one */
#define CHECK_TOLERANCE 0.15     /* by which the two kinds of experiment may differ */
#define LOAD_SHARE 0.15          /* of the program's CPU time lost to others, to count as load */
#define SLIGHT_LOAD_SHARE 0.07   /* the same, to be worth a warning */

/* clang-format on */
