#include "formats/coz.h"

#include "common/numbering.h"
#include "formats/coz_record.h"
#include "profile/schema.h"

#include <math.h>

#define COZ_SAMPLE_NS MILLISECOND
#define MAX_COUNT 1e12
#define MAX_DURATION_NS 1e17
#define WRAPPED 0x1p63    /* Coz writes a negative number as an unsigned one */
#define YEAR_2001_NS 1e18 /* an earlier start was read from a clock that has no date */

/* The samples of one target. Within a launch, each record of them replaces the last. */
struct tally {
  int64_t launch, in_launch, in_earlier_launches, in_experiments;
};

enum experiment_state { NO_EXPERIMENT, IN_EXPERIMENT, IN_WRAPPED_EXPERIMENT };

struct coz_reader {
  struct run *run;
  GHashTable *files, *targets, *points[2]; /* by name; the points of each kind */
  GArray *tallies;                         /* of struct tally, by target */
  enum experiment_state state;
  double duration_ns;
  size_t wrapped_durations, wrapped_differences;
};

bool coz_recognises(const char *line) {
  struct coz_record record = coz_record_parse(line);
  json_decref(record.fields);
  return record.type != COZ_UNKNOWN;
}

static uint32_t find_file(struct coz_reader *reader, const char *path) {
  GArray *files = reader->run->files;
  uint32_t index = names_number(reader->files, path, files->len);
  if (index == files->len)
    g_array_append_vals(files, &(struct source_file){run_intern(reader->run, path), ""}, 1);
  return index;
}

static uint32_t find_target(struct coz_reader *reader, const char *location) {
  GArray *targets = reader->run->targets;
  uint32_t index = names_number(reader->targets, location, targets->len);
  if (index < targets->len) return index;
  g_autofree char *path = g_strdup(location);
  char *colon = strrchr(path, ':');
  guint64 line = 0;
  if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT32_MAX, &line, NULL)) *colon = '\0';
  struct target target = {TARGET_LINE, find_file(reader, path), (uint32_t)line, "", ""};
  g_array_append_val(targets, target);
  g_array_set_size(reader->tallies, targets->len);
  return index;
}

static struct tally *tally_of(const struct coz_reader *reader, uint32_t target) {
  return &g_array_index(reader->tallies, struct tally, target);
}

static void add_capped(int64_t *sum, int64_t part) { *sum = MIN(*sum + part, MAX_TOTAL); }

static bool read_count(const struct coz_record *record, const char *field, int64_t *count) {
  double number = 0;
  if (!coz_number(record, field, &number) || number < 0 || number > MAX_COUNT) return false;
  *count = llround(number);
  return true;
}

static bool has_wrapped(double number) { return number < 0 || number >= WRAPPED; }

static void read_startup(struct coz_reader *reader, const struct coz_record *record) {
  double time_ns = 0;
  if (coz_number(record, "time", &time_ns) && time_ns > YEAR_2001_NS && time_ns < WRAPPED &&
      !reader->run->started_unix_ns)
    reader->run->started_unix_ns = (int64_t)time_ns;
  reader->run->totals.launches++;
}

static bool read_experiment(struct coz_reader *reader, const struct coz_record *record) {
  struct run *run = reader->run;
  const char *location = coz_text(record, "selected");
  double speedup = 0;
  if (!location || !coz_number(record, "speedup", &speedup) || speedup < 0 || speedup > 1 ||
      !coz_number(record, "duration", &reader->duration_ns))
    return false;
  if (has_wrapped(reader->duration_ns)) {
    reader->wrapped_durations++;
    reader->state = IN_WRAPPED_EXPERIMENT;
    return true;
  }
  if (reader->duration_ns > MAX_DURATION_NS) return false;
  uint32_t target = find_target(reader, location), percent = (uint32_t)lround(speedup * 100);
  int64_t samples = 0;
  if (read_count(record, "selected_samples", &samples))
    add_capped(&tally_of(reader, target)->in_experiments, samples);
  struct experiment experiment = {percent ? target : NO_INDEX, percent, run->totals.wall_ns,
                                  .first_measurement = run->measurements->len};
  g_array_append_val(run->experiments, experiment);
  add_capped(&run->totals.wall_ns, llround(reader->duration_ns));
  reader->state = IN_EXPERIMENT;
  return true;
}

static struct point *measure(struct coz_reader *reader, const char *name, enum point_kind kind,
                             int64_t visits, double cost_ns) {
  struct run *run = reader->run;
  uint32_t point = names_number(reader->points[kind], name, run->points->len);
  if (point == run->points->len)
    g_array_append_vals(run->points, &(struct point){run_intern(run, name), kind}, 1);
  struct measurement measurement = {point, visits, llround(fmin(cost_ns, (double)MAX_TOTAL)),
                                    llround(reader->duration_ns)};
  g_array_append_val(run->measurements, measurement);
  RUN_AT(run, experiments, experiment, run->experiments->len - 1)->measurement_count++;
  return RUN_AT(run, points, point, point);
}

static bool read_throughput(struct coz_reader *reader, const struct coz_record *record) {
  const char *name = coz_text(record, "name");
  int64_t visits = 0;
  if (!name || !read_count(record, "delta", &visits)) return false;
  add_capped(&measure(reader, name, POINT_THROUGHPUT, visits, reader->duration_ns)->visits, visits);
  return true;
}

/* Little's law: mean latency = requests in flight * duration / arrivals. */
static bool read_latency(struct coz_reader *reader, const struct coz_record *record) {
  const char *name = coz_text(record, "name");
  int64_t arrivals = 0, departures = 0;
  double in_flight = 0;
  if (!name || !read_count(record, "arrivals", &arrivals) ||
      !read_count(record, "departures", &departures) ||
      !coz_number(record, "difference", &in_flight))
    return false;
  if (has_wrapped(in_flight)) {
    reader->wrapped_differences++;
    return true;
  }
  struct point *point =
      measure(reader, name, POINT_LATENCY, arrivals, in_flight * reader->duration_ns);
  add_capped(&point->begins, arrivals);
  add_capped(&point->visits, departures);
  return true;
}

static bool read_samples(struct coz_reader *reader, const struct coz_record *record) {
  const char *location = coz_text(record, "location");
  int64_t count = 0, launch = reader->run->totals.launches;
  if (!location || !read_count(record, "count", &count)) return false;
  struct tally *tally = tally_of(reader, find_target(reader, location));
  if (tally->launch != launch) add_capped(&tally->in_earlier_launches, tally->in_launch);
  tally->launch = launch;
  tally->in_launch = count;
  return true;
}

/* Returns why the record cannot be used, or NULL. */
static const char *read_record(struct coz_reader *reader, const struct coz_record *record) {
  const char *bad_field = "a field is missing or not valid";
  if (record->type == COZ_THROUGHPUT || record->type == COZ_LATENCY) {
    if (reader->state == NO_EXPERIMENT) return "it follows no experiment that could be read";
    if (reader->state == IN_WRAPPED_EXPERIMENT) return NULL;
    bool read = (record->type == COZ_LATENCY ? read_latency : read_throughput)(reader, record);
    return read ? NULL : bad_field;
  }
  /* An unreadable line may have been an experiment, whose points must not join the last one. */
  reader->state = NO_EXPERIMENT;
  switch (record->type) {
  case COZ_STARTUP:
    read_startup(reader, record);
    return NULL;
  case COZ_EXPERIMENT:
    return read_experiment(reader, record) ? NULL : bad_field;
  case COZ_SAMPLES:
    return read_samples(reader, record) ? NULL : bad_field;
  case COZ_UNKNOWN:
    return "it is not a record of Coz";
  default:
    return NULL;
  }
}

/* Coz keeps no stacks, so each line is a stack of its own. */
static void add_samples(const struct coz_reader *reader, uint32_t index) {
  struct run *run = reader->run;
  struct target *target = RUN_AT(run, targets, target, index);
  const struct tally *tally = tally_of(reader, index);
  /* A launch that was killed wrote no samples, except those of its experiments. */
  int64_t samples = MAX(tally->in_earlier_launches + tally->in_launch, tally->in_experiments);
  target->samples = MIN(samples, MAX_TOTAL / COZ_SAMPLE_NS / run->targets->len);
  target->time_ns = target->measured_ns = target->samples * COZ_SAMPLE_NS;
  if (!target->samples) return;
  struct frame frame = {"", target->file, target->line, NO_INDEX, .in_scope = true};
  struct stack stack = {NO_INDEX, run->frames->len};
  struct sample sample = {run->stacks->len, NO_INDEX,       NO_INDEX, SAMPLE_USER, 0,
                          target->samples,  target->time_ns};
  g_array_append_val(run->frames, frame);
  g_array_append_val(run->stacks, stack);
  g_array_append_val(run->samples, sample);
}

/* A note, not a warning, so that it survives a merge. */
static void note_wrapped(struct run *run, size_t count, const char *thing, const char *field) {
  if (!count) return;
  g_autofree char *text =
      g_strdup_printf("Left out %zu %s%s of %s, whose %s wrapped below zero in Coz.", count, thing,
                      count == 1 ? "" : "s", (const char *)run->command->pdata[0], field);
  g_array_append_vals(run->notes, &(struct note){"coz-wrapped", run_intern(run, text)}, 1);
}

bool coz_read(struct foreign_file *file, GError **error) {
  g_autoptr(GHashTable) files = names_new(), targets = names_new();
  g_autoptr(GHashTable) throughputs = names_new(), latencies = names_new();
  g_autoptr(GArray) tallies = g_array_new(FALSE, TRUE, sizeof(struct tally));
  struct run *run = foreign_add_run(file, ORIGIN_COZ);
  struct coz_reader reader = {run,
                              files,
                              targets,
                              {[POINT_THROUGHPUT] = throughputs, [POINT_LATENCY] = latencies},
                              tallies};
  while (foreign_next_line(file)) {
    struct coz_record record = coz_record_parse(file->lines->text);
    const char *problem = read_record(&reader, &record);
    json_decref(record.fields);
    if (problem)
      foreign_skip_line(file, problem);
    else
      foreign_use_line(file);
  }
  for (uint32_t i = 0; i < run->targets->len; i++) add_samples(&reader, i);
  note_wrapped(run, reader.wrapped_durations, "experiment", "duration");
  note_wrapped(run, reader.wrapped_differences, "latency record", "count of requests in flight");
  foreign_identify_run(file, run, 0);
  return foreign_check(file, error);
}
