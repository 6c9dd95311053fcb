/* Makes runs for tests. Each call returns the index of its entry, reusing an equal file, frame or
 * stack. Set any other field through RUN_AT. */
#pragma once

#include "profile/profile.h"

static inline uint32_t add_entry(GArray *array, const void *entry) {
  g_array_append_vals(array, entry, 1);
  return array->len - 1;
}

#define ADD(run, array, type, ...) add_entry((run)->array, &(struct type){__VA_ARGS__})

/* In scope, and with lines. */
static inline uint32_t add_module(struct run *run, const char *path, const char *build_id,
                                  bool is_executable) {
  return ADD(run, modules, module, run_intern(run, path), run_intern(run, build_id), is_executable,
             true, true);
}

static inline uint32_t add_file(struct run *run, const char *path) {
  path = run_intern(run, path);
  for (uint32_t i = 0; i < run->files->len; i++)
    if (!strcmp(RUN_AT(run, files, source_file, i)->path, path)) return i;
  return ADD(run, files, source_file, path, "");
}

/* In scope if it has a `path`, which may be NULL. */
static inline uint32_t add_frame(struct run *run, const char *function, const char *path,
                                 uint32_t line) {
  uint32_t file = path ? add_file(run, path) : NO_INDEX;
  function = run_intern(run, function);
  for (uint32_t i = 0; i < run->frames->len; i++) {
    const struct frame *frame = RUN_AT(run, frames, frame, i);
    if (!strcmp(frame->function, function) && frame->file == file && frame->line == line) return i;
  }
  return ADD(run, frames, frame, function, file, line, NO_INDEX, .in_scope = path != NULL);
}

static inline uint32_t add_call(struct run *run, uint32_t caller, uint32_t frame) {
  for (uint32_t i = 0; i < run->stacks->len; i++) {
    const struct stack *stack = RUN_AT(run, stacks, stack, i);
    if (stack->caller == caller && stack->frame == frame) return i;
  }
  return ADD(run, stacks, stack, caller, frame);
}

/* From the root, as in "main@app.c:3;work@app.c:12;memcpy". */
static inline uint32_t add_stack(struct run *run, const char *frames) {
  g_auto(GStrv) names = g_strsplit(frames, ";", -1);
  uint32_t stack = NO_INDEX;
  for (char **name = names; *name; name++) {
    char *path = strchr(*name, '@');
    if (path) *path++ = '\0';
    char *line = path ? strrchr(path, ':') : NULL;
    if (line) *line++ = '\0';
    uint32_t number = line ? (uint32_t)g_ascii_strtoull(line, NULL, 10) : 0;
    stack = add_call(run, stack, add_frame(run, *name, path, number));
  }
  return stack;
}

/* `count` samples of a millisecond each. */
static inline uint32_t add_samples(struct run *run, const char *frames, enum sample_state state,
                                   int64_t count) {
  return ADD(run, samples, sample, add_stack(run, frames), NO_INDEX, NO_INDEX, state, 0, count,
             count * MILLISECOND);
}

/* A line with `samples` samples of a millisecond each. */
static inline uint32_t add_target(struct run *run, const char *function, const char *path,
                                  uint32_t line, int64_t samples) {
  return ADD(run, targets, target, TARGET_LINE, add_file(run, path), line,
             run_intern(run, function), "", samples, samples * MILLISECOND, samples * MILLISECOND);
}

static inline uint32_t add_point(struct run *run, const char *name, enum point_kind kind) {
  return ADD(run, points, point, run_intern(run, name), kind);
}

/* An experiment with one measurement, whose visits also count for its point. */
static inline uint32_t add_experiment(struct run *run, uint32_t target, uint32_t speedup,
                                      struct measurement measurement) {
  duration_ns start_ns = run->totals.wall_ns;
  run->totals.wall_ns += measurement.wall_ns;
  RUN_AT(run, points, point, measurement.point)->visits += measurement.visits;
  return ADD(run, experiments, experiment, target, speedup, start_ns, 0,
             add_entry(run->measurements, &measurement), 1);
}
