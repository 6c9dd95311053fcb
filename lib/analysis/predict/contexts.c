#include "analysis/predict/contexts.h"

#include "analysis/predict/tuning.h"
#include "analysis/statistics.h"
#include "common/numbering.h"
#include "profile/histogram.h"

char *line_key(enum target_kind kind, const char *file, uint32_t line, const char *function) {
  return kind == TARGET_LINE ? g_strdup_printf("%u:%s", line, file)
                             : g_strconcat("f", function, "\n", file, NULL);
}

const char *file_path(const struct run *run, uint32_t file) {
  return file == NO_INDEX ? "" : RUN_AT(run, files, source_file, file)->path;
}

uint32_t contexts_add_subject(struct contexts *contexts, struct subject subject) {
  subject.contexts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_array_append_val(contexts->subjects, subject);
  return contexts->subjects->len - 1;
}

void subject_add_context(struct contexts *contexts, uint32_t subject, uint32_t context) {
  struct subject *found = AT(contexts->subjects, subject, subject);
  GArray *list = found->contexts;
  /* A recursive function is on its stack many times. */
  if (list->len && INDEX_AT(list, list->len - 1) == context) return;
  g_array_append_val(list, context);
  found->time_ns += AT(contexts->all, context, context)->time_ns;
}

static uint32_t find_subject(struct contexts *contexts, struct subject subject) {
  g_autofree char *key = line_key(subject.kind, subject.file, subject.line, subject.function);
  uint32_t index = names_number(contexts->known, key, contexts->subjects->len);
  if (index == contexts->subjects->len) return contexts_add_subject(contexts, subject);
  struct subject *known = AT(contexts->subjects, subject, index);
  if (!*known->source) known->source = subject.source;
  known->is_users |= subject.is_users;
  known->is_target |= subject.is_target;
  return index;
}

static void pool_targets(struct contexts *contexts, const struct run *run, uint32_t *numbers) {
  for (guint i = 0; i < run->targets->len; i++) {
    const struct target *target = RUN_AT(run, targets, target, i);
    numbers[i] = find_subject(contexts, (struct subject){target->kind, file_path(run, target->file),
                                                         target->function, target->source,
                                                         target->line, true, true});
  }
}

static void pool_kinds(struct contexts *contexts, GHashTable *known, const struct run *run,
                       uint32_t *numbers) {
  for (guint i = 0; i < MIN(run->kinds->len, MOST_THREAD_KINDS); i++) {
    const struct thread_kind *kind = RUN_AT(run, kinds, thread_kind, i);
    numbers[i] = pairs_number(known, 1, kind->identity, contexts->kinds->len);
    if (numbers[i] == contexts->kinds->len)
      g_array_append_vals(contexts->kinds,
                          &(struct pooled_kind){kind->identity, kind->is_main, .thread_name = ""},
                          1);
    struct pooled_kind *pooled = AT(contexts->kinds, pooled_kind, numbers[i]);
    pooled->worked_ns += (double)kind->worked_ns;
    pooled->lost_ns += (double)kind->lost_ns;
    pooled->joined_ns += (double)kind->joined_ns;
    pooled->wakes += (double)kind->wakes;
    pooled->visits += (double)kind->visits;
  }
}

struct frame_subjects {
  uint32_t line, function;
};

/* What a stack means, with its callers. */
struct stack_subjects {
  uint32_t line, path;
};

struct reading {
  struct contexts *contexts;
  const struct run *run;
  const struct run_numbers *numbers;
  struct frame_subjects *frames;
  struct stack_subjects *stacks;
  double scales[MOST_THREAD_KINDS]; /* from sampled time on the CPU to time worked */
};

static bool is_users_frame(const struct run *run, const struct frame *frame) {
  if (frame->in_scope || frame->module == NO_INDEX) return frame->in_scope;
  const struct module *module = RUN_AT(run, modules, module, frame->module);
  return module->in_scope && !module->has_lines;
}

static void read_frames(struct reading *reading) {
  const struct run *run = reading->run;
  for (guint i = 0; i < run->frames->len; i++) {
    const struct frame *frame = RUN_AT(run, frames, frame, i);
    struct subject subject = {TARGET_LINE, file_path(run, frame->file), frame->function, "",
                              frame->line, is_users_frame(run, frame)};
    reading->frames[i].line =
        frame->in_scope && frame->line ? find_subject(reading->contexts, subject) : NO_INDEX;
    subject.kind = TARGET_FUNCTION;
    reading->frames[i].function =
        *frame->function ? find_subject(reading->contexts, subject) : NO_INDEX;
  }
}

static uint32_t extend_path(GArray *paths, GHashTable *known, uint32_t caller, uint32_t function) {
  if (caller != NO_INDEX && AT(paths, call_path, caller)->function == function) return caller;
  uint32_t path = pairs_number(known, caller, function, paths->len);
  if (path == paths->len) g_array_append_vals(paths, &(struct call_path){caller, function}, 1);
  return path;
}

static void read_stacks(struct reading *reading, GHashTable *paths) {
  const struct run *run = reading->run;
  for (guint i = 0; i < run->stacks->len; i++) {
    const struct stack *stack = RUN_AT(run, stacks, stack, i);
    const struct frame *frame = RUN_AT(run, frames, frame, stack->frame);
    struct frame_subjects own = reading->frames[stack->frame];
    struct stack_subjects all = stack->caller == NO_INDEX
                                    ? (struct stack_subjects){NO_INDEX, NO_INDEX}
                                    : reading->stacks[stack->caller];
    if (frame->in_scope) all.line = own.line;
    if (own.function != NO_INDEX && is_users_frame(run, frame))
      all.path = extend_path(reading->contexts->paths, paths, all.path, own.function);
    reading->stacks[i] = all;
  }
}

/* Samples say where a kind's time went, but the clocks say better how much there was, most of all
 * for short threads. A gap that chance cannot explain has some other cause, and is left alone. */
static void find_scales(struct reading *reading) {
  const struct run *run = reading->run;
  double sampled_ns[MOST_THREAD_KINDS] = {0}, counts[MOST_THREAD_KINDS] = {0};
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    uint32_t kind = sample->kind_number - 1;
    if (kind >= MOST_THREAD_KINDS || sample->state > SAMPLE_KERNEL || sample->flags & SAMPLE_IDLE)
      continue;
    sampled_ns[kind] += (double)sample->time_ns;
    counts[kind] += (double)sample->count;
  }
  for (guint i = 0; i < MIN(run->kinds->len, MOST_THREAD_KINDS); i++) {
    double scale = (double)RUN_AT(run, kinds, thread_kind, i)->worked_ns / MAX(sampled_ns[i], 1);
    bool by_chance =
        square(scale - 1) * counts[i] < square(SURE_DEVIATIONS) && fabs(scale - 1) < 0.5;
    AT(reading->contexts->kinds, pooled_kind, reading->numbers->kinds[i])->sampled_ns +=
        sampled_ns[i];
    reading->scales[i] = by_chance ? scale : 1;
  }
}

static void add_context(struct reading *reading, const struct sample *sample, uint32_t kind) {
  struct contexts *contexts = reading->contexts;
  struct stack_subjects stack = reading->stacks[sample->stack];
  struct context context = {.run = reading->run,
                            .stack = sample->stack,
                            .line = stack.line,
                            .path = stack.path,
                            .kind = kind,
                            .segment = sample->segment,
                            .doubts = sample->flags & (2 * DOUBT_LAST - 1),
                            .asleep = sample->state == SAMPLE_SLEEP,
                            .samples = (double)sample->count,
                            .sample = sample};
  /* A loop that only waits goes no faster for being made faster. */
  if (!(sample->flags & (SAMPLE_IDLE | DOUBT_SPINNING))) {
    double scale = context.asleep ? 1 : reading->scales[sample->kind_number - 1];
    context.time_ns = scale * (double)sample->time_ns;
    context.measured_ns = scale * (double)MIN(sample->measured_ns, sample->time_ns);
    contexts->sampled_ns += context.time_ns - (double)sample->time_ns;
  }
  struct pooled_kind *pooled = AT(contexts->kinds, pooled_kind, kind);
  *(context.asleep ? &pooled->asleep_ns : &pooled->running_ns) += context.time_ns;
  if (context.time_ns <= 0) pooled->waited_ns += (double)sample->time_ns;
  uint32_t index = contexts->all->len;
  g_array_append_val(contexts->all, context);
  if (stack.line != NO_INDEX) subject_add_context(contexts, stack.line, index);
  if (stack.path != NO_INDEX) {
    struct call_path *path = AT(contexts->paths, call_path, stack.path);
    path->time_ns += context.time_ns;
    AT(contexts->subjects, subject, path->function)->self_ns += context.time_ns;
  }
  for (uint32_t at = sample->stack; at != NO_INDEX;) {
    const struct stack *step = RUN_AT(reading->run, stacks, stack, at);
    uint32_t function = reading->frames[step->frame].function;
    if (function != NO_INDEX) subject_add_context(contexts, function, index);
    at = step->caller;
  }
}

static void add_samples(struct contexts *contexts, guint run_index, GHashTable *paths) {
  const struct run *run = contexts->runs->pdata[run_index];
  g_autofree struct frame_subjects *frames = g_new0(struct frame_subjects, run->frames->len + 1);
  g_autofree struct stack_subjects *stacks = g_new0(struct stack_subjects, run->stacks->len + 1);
  struct reading reading = {contexts, run, &contexts->numbers[run_index], frames, stacks};
  find_scales(&reading);
  read_frames(&reading);
  read_stacks(&reading, paths);
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    if (!sample->kind_number || sample->kind_number > MOST_THREAD_KINDS) continue;
    uint32_t kind = reading.numbers->kinds[sample->kind_number - 1];
    struct pooled_kind *pooled = AT(contexts->kinds, pooled_kind, kind);
    if (sample->thread != NO_INDEX && RUN_AT(run, threads, thread, sample->thread)->tid)
      pooled->thread_name = RUN_AT(run, threads, thread, sample->thread)->name;
    if (sample->state == SAMPLE_WAIT && sample->object)
      pooled->locked_ns += (double)sample->time_ns;
    if (sample->state == SAMPLE_WAIT)
      pooled->waited_ns += (double)sample->time_ns;
    else
      add_context(&reading, sample, kind);
  }
}

/* A target that newer runs have sampled takes its time from them alone. Another's time is
 * multiplied by `to_newer`, so that all shares are of one whole. */
static void add_totals(struct contexts *contexts, guint run_index, double to_newer) {
  const struct run *run = contexts->runs->pdata[run_index];
  for (guint i = 0; i < run->targets->len; i++) {
    const struct target *target = RUN_AT(run, targets, target, i);
    uint32_t number = contexts->numbers[run_index].targets[i];
    const GArray *others = AT(contexts->subjects, subject, number)->contexts;
    bool sampled = others->len && AT(contexts->all, context, INDEX_AT(others, 0))->kind != NO_INDEX;
    struct context context = {.run = run,
                              .stack = NO_INDEX,
                              .line = target->kind == TARGET_LINE ? number : NO_INDEX,
                              .path = NO_INDEX,
                              .kind = NO_INDEX,
                              .time_ns = (double)target->time_ns,
                              .measured_ns = (double)target->measured_ns,
                              .samples = (double)target->samples};
    if (sampled) continue;
    g_array_append_val(contexts->all, context);
    subject_add_context(contexts, number, contexts->all->len - 1);
    AT(contexts->subjects, subject, number)->time_ns += (to_newer - 1) * context.time_ns;
  }
}

static void count_samples(struct contexts *contexts, const struct run *run) {
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    contexts->samples = sum_capped(contexts->samples, sample->count);
    if (sample->state != SAMPLE_WAIT) contexts->sampled_ns += (double)sample->time_ns;
  }
  for (guint i = 0; !run->samples->len && i < run->targets->len; i++) {
    const struct target *target = RUN_AT(run, targets, target, i);
    contexts->samples = sum_capped(contexts->samples, target->samples);
    contexts->sampled_ns += (double)target->time_ns;
  }
}

static void add_older_runs(struct contexts *contexts) {
  const GPtrArray *runs = contexts->runs;
  double newer_ns = contexts->sampled_ns;
  for (guint r = 0; r < runs->len; r++)
    if (!run_has_contexts(runs->pdata[r])) count_samples(contexts, runs->pdata[r]);
  double older_ns = contexts->sampled_ns - newer_ns;
  double to_newer = newer_ns > 0 && older_ns > 0 ? newer_ns / older_ns : 1;
  if (newer_ns > 0) contexts->sampled_ns = newer_ns;
  for (guint r = 0; r < runs->len; r++)
    if (!run_has_contexts(runs->pdata[r])) add_totals(contexts, r, to_newer);
}

static void clear_subject(void *subject) { g_array_unref(((struct subject *)subject)->contexts); }

struct contexts *contexts_new(const GPtrArray *runs) {
  struct contexts *contexts = g_new(struct contexts, 1);
  *contexts = (struct contexts){.runs = runs,
                                .all = g_array_new(FALSE, FALSE, sizeof(struct context)),
                                .subjects = g_array_new(FALSE, FALSE, sizeof(struct subject)),
                                .paths = g_array_new(FALSE, FALSE, sizeof(struct call_path)),
                                .kinds = g_array_new(FALSE, FALSE, sizeof(struct pooled_kind)),
                                .numbers = g_new0(struct run_numbers, runs->len + 1),
                                .known = names_new(),
                                .strings = g_string_chunk_new(1024)};
  g_array_set_clear_func(contexts->subjects, clear_subject);
  g_autoptr(GHashTable) kinds = pairs_new(), paths = pairs_new();
  for (guint r = 0; r < runs->len; r++) {
    const struct run *run = runs->pdata[r];
    contexts->numbers[r].targets = g_new(uint32_t, run->targets->len);
    pool_targets(contexts, run, contexts->numbers[r].targets);
    pool_kinds(contexts, kinds, run, contexts->numbers[r].kinds);
    if (!run_has_contexts(run)) continue;
    count_samples(contexts, run);
    add_samples(contexts, r, paths);
  }
  add_older_runs(contexts);
  for (guint i = contexts->paths->len; i--;) {
    const struct call_path *path = AT(contexts->paths, call_path, i);
    if (path->caller != NO_INDEX)
      AT(contexts->paths, call_path, path->caller)->time_ns += path->time_ns;
  }
  return contexts;
}

void contexts_free(struct contexts *contexts) {
  for (guint r = 0; r < contexts->runs->len; r++) g_free(contexts->numbers[r].targets);
  g_free(contexts->numbers);
  g_array_unref(contexts->all);
  g_array_unref(contexts->subjects);
  g_array_unref(contexts->paths);
  g_array_unref(contexts->kinds);
  g_hash_table_unref(contexts->known);
  g_string_chunk_free(contexts->strings);
  g_free(contexts);
}
