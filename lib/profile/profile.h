/* The data model: what runs recorded, as raw integers. docs/format.md describes the file.
 *
 * Things refer to each other by their index in the same run, or by NO_INDEX. Readers check every
 * index, so users of a loaded profile need not. Strings are valid UTF-8, owned by the run, and
 * never NULL unless marked; they may hold control characters. */
#pragma once

#include "common/units.h"

#include <glib.h>
#include <stdbool.h>

#define NO_INDEX UINT32_MAX

struct module {
  const char *path;
  const char *build_id; /* "" if the file could not be read */
  bool is_executable, in_scope, has_lines;
};

struct source_file {
  const char *path;
  const char *sha256; /* of its text during the run; "" if out of scope or unreadable */
};

/* One function at one line. An address with inlined calls is several frames. */
struct frame {
  const char *function; /* "" if unknown */
  uint32_t file, line;  /* NO_INDEX and 0 if unknown */
  uint32_t module;      /* NO_INDEX for the kernel, generated code and imported stacks */
  uint64_t address;     /* as the module's ELF file numbers it */
  bool in_scope;        /* the user's code; may be true on line 0 */
  bool inlined;         /* into the frame of its caller */
  bool kernel;
};

/* Stacks form a tree. A caller always has a lower index than its callees. */
struct stack {
  uint32_t caller; /* a stack, or NO_INDEX at the root */
  uint32_t frame;
};

struct thread {
  int32_t pid, tid; /* both 0 in the one entry that stands for all threads beyond the limit */
  const char *name;
};

/* Threads that one place in the program started on one routine, or a program's main threads. */
struct thread_kind {
  uint32_t identity; /* the same in every run of a build */
  bool is_main;
  duration_ns worked_ns; /* on the CPU, pauses left out */
  duration_ns joined_ns; /* while some thread waited for one of them to end */
  int64_t wakes;         /* samples before which one of them may have woken another thread */
  int64_t visits;        /* windows that one of them closed by visiting a point */
  duration_ns lost_ns;   /* while something outside the run kept them off their cores */
};

enum { MOST_THREAD_KINDS = 32 };

enum sample_state {
  SAMPLE_USER,   /* on the CPU */
  SAMPLE_KERNEL, /* on the CPU, in the kernel; kernel frames are there only where permitted */
  SAMPLE_WAIT,   /* off the CPU, until another thread or process acts */
  SAMPLE_SLEEP,  /* off the CPU, for a timer or a disk: time that the line itself takes */
};

/* All the samples that agree in everything but `count` and the two times. */
struct sample {
  uint32_t stack;
  uint32_t thread; /* or NO_INDEX */
  uint32_t step;   /* of a flow, or NO_INDEX */
  enum sample_state state;
  uint64_t object; /* the address of the lock waited for, or 0 */
  int64_t count;
  duration_ns time_ns;
  uint32_t kind_number;    /* its thread's kind plus one; 0 if unknown, as in version 1 */
  uint32_t segment;        /* names the wait, wake or point that the thread last passed; or 0 */
  uint32_t flags;          /* of enum doubt, and SAMPLE_IDLE */
  duration_ns measured_ns; /* the part of `time_ns` between a point's first visit and its last */
};

/* The thread was on the CPU only to wait. */
enum { SAMPLE_IDLE = 1 << 7 };

/* A run's targets are of the first two kinds. The others get figures too. */
enum target_kind { TARGET_LINE, TARGET_FUNCTION, TARGET_FILE, TARGET_THREAD, TARGET_PATH };

/* A line or function of the user's. A sample belongs to the innermost line in scope on its stack,
 * and to every function on it. The totals leave out SAMPLE_WAIT. */
struct target {
  enum target_kind kind;
  uint32_t file, line; /* for a function, where it was first seen; file may be NO_INDEX */
  const char *function;
  const char *source; /* the text of the line, or "" */
  int64_t samples;
  duration_ns time_ns;
  duration_ns measured_ns; /* the part of `time_ns` that fell while an experiment was measuring */
};

enum group_level {
  LEVEL_ALL,
  LEVEL_THREADS,
  LEVEL_SEGMENT,
  LEVEL_FUNCTION,
  LEVEL_LOT,     /* lines drawn by lot, alike on every host */
  LEVEL_CHANGES, /* what the user asked for with --faster */
  LEVEL_CHECK,   /* everything, but only to check the kind of experiment */
};

/* Code that an experiment changes as one: the samples that meet every condition that is set. */
struct group {
  enum group_level level;
  uint32_t kinds; /* a bit for each kind of thread; 0 for any */
  uint32_t segment;
  const char *function, *caller; /* on the stack, the second further out; "" for any */
  uint32_t lot;
  const char *changes; /* one TARGET=PERCENT on each line */
};

enum point_kind { POINT_THROUGHPUT, POINT_LATENCY, POINT_FLOW };

struct point {
  const char *name;
  enum point_kind kind;
  int64_t visits; /* in the whole run; for latency and flows, the ends */
  int64_t begins;
  bool is_work; /* not the user's: a visit is a microsecond of CPU time */
};

/* Things seen during an experiment that can make its result wrong. */
enum doubt {
  DOUBT_SPINNING = 1 << 0,     /* threads waited by spinning */
  DOUBT_UNSEEN_WAITS = 1 << 1, /* threads blocked where no wrapper saw it */
  DOUBT_PACED = 1 << 2,        /* a loop kept to absolute deadlines */
  DOUBT_OUTSIDE = 1 << 3,      /* work came from, or went to, a process outside the run */
  DOUBT_IO_URING = 1 << 4,
  DOUBT_CONTENTION = 1 << 5, /* threads fought over locks held for less than we can resolve */
  DOUBT_LOAD = 1 << 6,       /* other processes took the program's cores */
};
enum { DOUBT_LAST = DOUBT_LOAD };

/* What happened to a window itself, so that it is left out. Kept with its doubts. */
enum window_flaw {
  FLAW_LOST_SAMPLES = 1 << 8,
  FLAW_PAUSES_OFF = 1 << 9, /* the conductor fell silent, and so debts were void */
  FLAW_STALLED = 1 << 10,   /* a hypervisor held the machine up */
};

struct histogram; /* profile/histogram.h */

/* What one point saw in one experiment. `cost_ns / visits` is its period, or its mean latency. */
struct measurement {
  uint32_t point;
  int64_t visits;
  duration_ns cost_ns;         /* in virtual time; may be negative when a speedup is near 100% */
  duration_ns wall_ns;         /* how long it measured */
  duration_ns credit_ns;       /* taken off the target, or added to it; 0 in Coz's profiles */
  struct histogram *latencies; /* flows only, or NULL; owned by the run */
  GArray *worked_ns;           /* of duration_ns, for each kind of thread; or NULL. The same. */
  uint32_t cycles;             /* of `work`, if one thread's waits set both edges; else 0 */
};

/* The runs of a job change experiment together, by the wall clock. */
#define JOB_SLOT (100 * MILLISECOND)
#define JOB_SETTLING (25 * MILLISECOND)

/* In percent. More would eat up the slack of code that has little, and so overstate it. */
enum { LARGEST_SLOWDOWN = 30 };

struct experiment {
  uint32_t target;      /* NO_INDEX for a group, or for a baseline, which serves all */
  uint32_t speedup;     /* percent; 0 for a baseline */
  duration_ns start_ns; /* since the run began */
  uint32_t doubts;      /* of enum doubt */
  uint32_t first_measurement, measurement_count; /* in the run's `measurements` */
  uint32_t group_number;                         /* its group plus one, or 0 */
  bool slows; /* the code was really made slower, by up to LARGEST_SLOWDOWN, not virtually faster */
  int64_t slot;          /* of the wall clock, in a run that is part of a job; else 0 */
  duration_ns credit_ns; /* in a slot: from its start to its end */
};

/* Something that the user should know: its cause and its cure, in whole sentences. */
struct note {
  const char *code; /* such as "no-lines"; stable, for scripts */
  const char *text;
};

/* Running totals. Each record of them replaces the last. */
struct totals {
  int64_t launches;         /* of the program: -n */
  duration_ns wall_ns;      /* while the program ran */
  duration_ns slowdown_ns;  /* an estimate of how much of that the experiments added */
  duration_ns sampling_ns;  /* CPU time spent on taking samples */
  duration_ns conductor_ns; /* CPU time of the conductor */
  int64_t dropped_samples;
  const char *sampler;     /* "perf", "perf-user", "timer", or "" */
  bool finished;           /* false if the run was cut short, or still goes on */
  int64_t cut_launches;    /* those that did not run to their own end */
  duration_ns wrappers_ns; /* CPU time in wrappers and points, and in starting processes */
  duration_ns watching_ns; /* of `wall_ns`, what all but the experiments added; 0 if unknown */
};

enum run_origin { ORIGIN_CAUSAL, ORIGIN_COZ, ORIGIN_FOLDED };

struct flow_data; /* profile/flows.h */

/* One `causal run`, with all its launches, or one imported file. */
struct run {
  const char *id; /* random, so that runs can interleave in a file, and a repeat be recognised */
  enum run_origin origin;
  const char *host, *directory;
  GPtrArray *command; /* of const char * */
  int64_t started_unix_ns;
  bool times_unknown;        /* imported plain counts: `time_ns` is only a weight */
  duration_ns sample_weight; /* of one such sample: SECOND, or less if the total would not fit */
  const char *job;           /* names the runs that shared one schedule of experiments; or "" */
  struct totals totals;
  /* Each holds the struct of that name; `files` holds struct source_file. */
  GArray *modules, *files, *frames, *stacks, *threads, *samples, *targets, *points;
  GArray *kinds, *groups; /* of struct thread_kind and struct group */
  GArray *experiments, *measurements, *notes;
  struct flow_data *flows; /* or NULL */
  GStringChunk *strings;
};

/* A function, so that `index` is known before the array is read: finding it may move the array. */
static inline void *array_entry(const GArray *array, size_t entry_size, size_t index) {
  return array->data + index * entry_size;
}

#define RUN_AT(run, array, type, index)                                                            \
  ((struct type *)array_entry((run)->array, sizeof(struct type), (index)))

struct profile {
  GPtrArray *runs;     /* of struct run *, in the order read */
  GPtrArray *warnings; /* of char *: what a reader left out or repaired, and where */
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

G_GNUC_PRINTF(2, 3) void profile_warn(struct profile *profile, const char *format, ...);

/* An empty run, which `profile` owns. */
struct run *profile_add_run(struct profile *profile, const char *id);

/* A copy of `text` that lives as long as the run. Bytes that are not UTF-8 become U+FFFD. */
const char *run_intern(struct run *run, const char *text);

/* Keeps, of runs with the same id, the most complete. Returns how many it dropped. */
unsigned profile_drop_repeats(struct profile *profile);

/* Runs of one build of one program, which may be pooled. */
struct build {
  char *id;        /* short, for --build */
  GPtrArray *runs; /* of struct run *, borrowed, oldest first */
};

/* Groups the runs by the build IDs of their modules in scope. Returns struct build *, the most
 * recently run first; g_ptr_array_unref frees them. */
GPtrArray *profile_builds(const struct profile *profile);
