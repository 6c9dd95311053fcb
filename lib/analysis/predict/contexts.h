/* The sampled time of several runs, pooled: each context is some time in one stack, segment and
 * kind of thread. The same line, function or kind has one number in all the runs. */
#pragma once

#include "profile/profile.h"

#define AT(array, type, index) (&g_array_index(array, struct type, index))
#define INDEX_AT(array, index) g_array_index(array, uint32_t, index)

struct context {
  const struct run *run;
  uint32_t stack, line, path; /* each may be NO_INDEX */
  uint32_t kind;              /* NO_INDEX in a run that has only totals for each target */
  uint32_t segment, doubts;
  bool asleep;
  double time_ns, measured_ns, samples;
  const struct sample *sample; /* NULL for a target's totals */
};

/* Something that gets a figure. Strings are borrowed from the runs or from the contexts. */
struct subject {
  enum target_kind kind;
  const char *file, *function, *source; /* "" if unknown */
  uint32_t line;
  bool is_users;    /* and not a library's */
  bool is_target;   /* a run has it among its targets */
  GArray *contexts; /* of uint32_t */
  double time_ns, self_ns;
};

/* A chain of the user's functions, from the outermost. A caller has a lower index. */
struct call_path {
  uint32_t caller, function;
  double time_ns; /* with its callees' */
};

struct pooled_kind {
  uint32_t identity;
  bool is_main;
  double worked_ns, lost_ns, joined_ns, wakes, visits;
  double running_ns, asleep_ns, waited_ns; /* by its samples */
  double locked_ns;  /* the part of its waits that only a thread of the program can end */
  double sampled_ns; /* on the CPU, before it is scaled to the time worked */
  const char *thread_name, *name; /* the kernel's, and the one to show */
  uint32_t crew;                  /* kinds of one crew run the same code */
  const char *task;               /* tells its crew from others of its name; or NULL */
  bool is_linked;                 /* it waits for other threads, wakes them or visits a point */
  bool is_job;                    /* its work is the program's progress */
};

struct run_numbers {
  uint32_t *targets; /* the subject of each */
  uint32_t kinds[MOST_THREAD_KINDS];
};

struct contexts {
  const GPtrArray *runs;
  GArray *all;      /* of struct context */
  GArray *subjects; /* of struct subject */
  GArray *paths;    /* of struct call_path */
  GArray *kinds;    /* of struct pooled_kind */
  uint32_t crew_count;
  struct run_numbers *numbers; /* for each run */
  GHashTable *known;           /* line_key to subject */
  GStringChunk *strings;
  double sampled_ns; /* in all, waits for other threads left out */
  int64_t samples;
};

/* `runs` must outlive it, and must not grow meanwhile. */
struct contexts *contexts_new(const GPtrArray *runs);
void contexts_free(struct contexts *contexts);

/* Adds a subject with no contexts, and returns its index. */
uint32_t contexts_add_subject(struct contexts *contexts, struct subject subject);
void subject_add_context(struct contexts *contexts, uint32_t subject, uint32_t context);

/* Whether the run's samples say where each thread was. Version 1 and imported runs do not. */
static inline bool run_has_contexts(const struct run *run) { return run->kinds->len > 0; }

/* A new string that is equal for the same target in any run. */
char *line_key(enum target_kind kind, const char *file, uint32_t line, const char *function);

const char *file_path(const struct run *run, uint32_t file);
