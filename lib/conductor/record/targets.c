#include "conductor/record/targets.h"

#include "analysis/predict/contexts.h"
#include "common/function_name.h"
#include "common/numbering.h"
#include "debuginfo/scope/scope.h"

struct targets *targets_new(struct binaries *binaries, struct sources *sources) {
  struct targets *targets = g_new(struct targets, 1);
  *targets = (struct targets){binaries, binaries->run, sources, names_new(), g_ptr_array_new()};
  return targets;
}

void targets_free(struct targets *targets) {
  g_ptr_array_unref(targets->selectable);
  g_hash_table_unref(targets->indexes);
  g_free(targets);
}

bool is_fixed_line(const struct run_options *options, const char *file, uint32_t line) {
  for (guint i = 0; i < options->fixed_lines->len; i++) {
    const struct source_line *fixed = &g_array_index(options->fixed_lines, struct source_line, i);
    if (fixed->line == line && path_has_name(file, fixed->file)) return true;
  }
  return false;
}

static bool is_fixed_function(const struct run_options *options, const char *function) {
  for (char **name = options->words.fixed_functions; name && *name; name++)
    if (function_has_name(function, *name)) return true;
  return false;
}

static uint32_t find_target(struct targets *targets, enum target_kind kind,
                            const struct frame *frame) {
  struct run *run = targets->run;
  g_autofree char *key = line_key(kind, file_path(run, frame->file), frame->line, frame->function);
  uint32_t index = names_number(targets->indexes, key, run->targets->len);
  if (index < run->targets->len) return index;
  struct target target = {
      kind, frame->file, frame->line, frame->function,
      kind == TARGET_LINE ? sources_line(targets->sources, frame->file, frame->line) : ""};
  g_array_append_val(run->targets, target);
  return index;
}

static void join_frame(struct targets *targets, struct code_place *place,
                       const struct binary_file *file, const struct frame *frame) {
  const struct run_options *options = targets->binaries->options;
  bool by_function = options->by_function && !options->guided;
  if (frame->in_scope && !place->in_scope) {
    place->in_scope = true;
    if (frame->line && !by_function) place->line_target = find_target(targets, TARGET_LINE, frame);
  }
  bool users_function = frame->in_scope || (file->in_scope && !file->has_lines);
  if (*frame->function && place->function_count < PLACE_FUNCTIONS &&
      ((by_function && users_function) || is_fixed_function(options, frame->function))) {
    uint32_t target = find_target(targets, TARGET_FUNCTION, frame);
    place->function_targets[place->function_count++] = target;
  }
}

void targets_add_place(struct targets *targets, struct code_place *place,
                       const struct binary_file *file) {
  for (uint32_t i = 0; i < place->frame_count; i++)
    join_frame(targets, place, file, RUN_AT(targets->run, frames, frame, place->first_frame + i));
  if (file->selectable) g_ptr_array_add(targets->selectable, place);
}
