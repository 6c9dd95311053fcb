/* Runs a program under the profiler, as often as asked, and passes signals on to it. */
#pragma once

#include "common/run_options.h"

struct supervision {
  const struct run_options *options;
  char *const *command;
  int launches;
  bool quiet;           /* no progress and no notes */
  bool findings_follow; /* and they will give the reasons for an empty result */
  GPtrArray *said;      /* of char *: receives the notes that were shown */
};

struct outcome {
  bool profiled;
  int status; /* as wait gives it */
};

/* Returns once the profile is whole. */
struct outcome supervise(const struct supervision *supervision);

/* Ends this process as the program ended, if that was by a signal. Else returns its exit status. */
int outcome_mirror(struct outcome outcome);
