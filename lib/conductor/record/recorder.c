#include "conductor/record/recorder.h"

#include "conductor/record/kinds.h"
#include "conductor/stage_file.h"

/* Beyond these, detail is folded away, so that memory stays bounded however long the run. */
enum { MOST_THREADS = 256, MOST_STACKS = 1 << 18, MOST_ROWS = 1 << 17, MOST_TRACES = 1 << 17 };

G_STATIC_ASSERT((int)FLAG_SPINNING == DOUBT_SPINNING &&
                (int)FLAG_UNSEEN_WAITS == DOUBT_UNSEEN_WAITS && (int)FLAG_PACED == DOUBT_PACED &&
                (int)FLAG_OUTSIDE == DOUBT_OUTSIDE && (int)FLAG_IO_URING == DOUBT_IO_URING &&
                (int)FLAG_CONTENTION == DOUBT_CONTENTION && (int)FLAG_IDLE == SAMPLE_IDLE);
G_STATIC_ASSERT((int)STATE_KERNEL == SAMPLE_KERNEL && (int)STATE_WAIT == SAMPLE_WAIT &&
                (int)STATE_SLEEP == SAMPLE_SLEEP);

/* A raw stack, resolved. */
struct trace {
  uint32_t stack;
  uint32_t target_count, targets[];
};

/* Time that may yet turn out to lie after the last visit. */
struct unconfirmed {
  bool is_target; /* and not a row of samples */
  uint32_t index;
  duration_ns time_ns;
};

void recorder_init(struct recorder *recorder, struct stage *stage, uint32_t ring_slots,
                   struct run *run, struct places *places, struct flow_recorder *flows) {
  recorder->stage = stage;
  recorder->intake = intake_new(stage, ring_slots, places);
  recorder->run = run;
  recorder->places = places;
  recorder->flows = flows;
  recorder->traces = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  recorder->stacks = g_hash_table_new(NULL, NULL);
  recorder->rows = g_hash_table_new(NULL, NULL);
  recorder->threads = g_hash_table_new(NULL, NULL);
  recorder->unconfirmed_rows = g_hash_table_new(NULL, NULL);
  recorder->unconfirmed = g_array_new(FALSE, FALSE, sizeof(struct unconfirmed));
}

void recorder_finish(struct recorder *recorder) {
  intake_free(recorder->intake);
  spin_watch_finish(&recorder->spins);
  g_hash_table_unref(recorder->traces);
  g_hash_table_unref(recorder->stacks);
  g_hash_table_unref(recorder->rows);
  g_hash_table_unref(recorder->threads);
  g_hash_table_unref(recorder->unconfirmed_rows);
  g_array_unref(recorder->unconfirmed);
}

/* The index of `entry` in `array`, where it is appended unless `key` is in `indexes` already. */
static uint32_t find_or_add(GHashTable *indexes, uint64_t key, GArray *array, const void *entry) {
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, GSIZE_TO_POINTER(key)));
  if (number) return number - 1;
  g_array_append_vals(array, entry, 1);
  g_hash_table_insert(indexes, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(array->len));
  return array->len - 1;
}

static uint32_t push_place(struct recorder *recorder, uint32_t stack,
                           const struct code_place *place) {
  for (uint32_t i = place->frame_count; i--;) {
    struct stack entry = {stack, place->first_frame + i};
    stack = find_or_add(recorder->stacks, stage_mix((uint64_t)stack << 32 | entry.frame),
                        recorder->run->stacks, &entry);
  }
  return stack;
}

static void add_target(GArray *targets, uint32_t target) {
  for (guint i = 0; i < targets->len; i++)
    if (g_array_index(targets, uint32_t, i) == target) return;
  if (target != NO_INDEX) g_array_append_val(targets, target);
}

static struct trace *resolve(struct recorder *recorder, const struct stage_sample *sample) {
  g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  bool folded = recorder->run->stacks->len >= MOST_STACKS;
  uint32_t stack = NO_INDEX;
  const struct code_place *line = NULL, *place = NULL;
  for (uint32_t i = sample->depth; i--;) {
    place = i < sample->kernel_depth
                ? kernel_places_find(recorder->places->kernel, sample->frames[i])
                : places_find(recorder->places, sample->frames[i]);
    if (place->in_scope) line = place;
    for (uint32_t j = 0; j < place->function_count; j++)
      add_target(targets, place->function_targets[j]);
    if (!folded) stack = push_place(recorder, stack, place);
  }
  if (stack == NO_INDEX)
    stack = push_place(recorder, stack, line ?: place ?: places_find(recorder->places, 0));
  if (line) add_target(targets, line->line_target);
  struct trace *trace = g_malloc(sizeof *trace + targets->len * sizeof(uint32_t));
  *trace = (struct trace){stack, targets->len};
  for (guint i = 0; i < targets->len; i++) trace->targets[i] = g_array_index(targets, uint32_t, i);
  return trace;
}

static const struct trace *find_trace(struct recorder *recorder,
                                      const struct stage_sample *sample) {
  uint64_t hash = (uint64_t)recorder->places->generation << 16 | sample->kernel_depth;
  for (uint32_t i = 0; i < sample->depth; i++) hash = stage_mix(hash ^ sample->frames[i]) + 1;
  struct trace *trace = g_hash_table_lookup(recorder->traces, GSIZE_TO_POINTER(hash));
  if (trace) return trace;
  if (g_hash_table_size(recorder->traces) >= MOST_TRACES) g_hash_table_remove_all(recorder->traces);
  trace = resolve(recorder, sample);
  g_hash_table_insert(recorder->traces, GSIZE_TO_POINTER(hash), trace);
  return trace;
}

static uint32_t find_thread(struct recorder *recorder, const struct stage_sample_head *head) {
  struct run *run = recorder->run;
  uint64_t name[2], key = (uint32_t)head->tid;
  memcpy(name, head->thread_name, sizeof name);
  key = stage_mix(stage_mix(stage_mix(key) ^ name[0]) ^ name[1]) | 1;
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->threads, GSIZE_TO_POINTER(key)));
  if (number) return number - 1;
  if (run->threads->len >= MOST_THREADS)
    return find_or_add(recorder->threads, 0, run->threads, &(struct thread){0, 0, "other threads"});
  g_autofree char *text = STAGE_TEXT(head->thread_name);
  return find_or_add(recorder->threads, key, run->threads,
                     &(struct thread){MAX(head->pid, 0), MAX(head->tid, 0), run_intern(run, text)});
}

static duration_ns add_time(duration_ns total_ns, duration_ns more_ns) {
  return ns_min(total_ns + more_ns, INT64_MAX / 2);
}

static uint32_t add_row(struct recorder *recorder, const struct stage_sample_head *head,
                        uint32_t stack) {
  struct run *run = recorder->run;
  struct sample row = {stack,
                       NO_INDEX,
                       NO_INDEX,
                       head->state,
                       .kind_number = head->segment.kind + 1,
                       .flags = head->flags & (FLAG_IDLE | FLAG_SPINNING)};
  if (run->samples->len < MOST_ROWS) {
    row.thread = find_thread(recorder, head);
    row.step = flow_recorder_step(recorder->flows, head->step);
    row.object = head->object & INT64_MAX;
    row.flags = head->flags & (FLAG_IDLE | ((1U << FLAG_KINDS) - 1));
  }
  /* Without its segment, the time would be taken for another group's. */
  if (run->samples->len < 2 * MOST_ROWS) row.segment = head->segment.name;
  uint64_t key = stage_mix((uint64_t)row.stack << 32 | row.thread);
  key = stage_mix(stage_mix(key ^ ((uint64_t)row.step << 8 | row.state)) ^ row.object);
  key = stage_mix(key ^ ((uint64_t)row.segment << 32 | row.kind_number << 8 | row.flags));
  uint32_t index = find_or_add(recorder->rows, key, run->samples, &row);
  struct sample *sample = RUN_AT(run, samples, sample, index);
  sample->count++;
  sample->time_ns = add_time(sample->time_ns, head->weight_ns);
  return index;
}

static void add_unconfirmed(struct recorder *recorder, bool is_target, uint32_t index,
                            duration_ns weight_ns) {
  uint32_t place =
      find_or_add(recorder->unconfirmed_rows, stage_mix(2 * (uint64_t)index + is_target),
                  recorder->unconfirmed, &(struct unconfirmed){is_target, index});
  duration_ns *time_ns = &g_array_index(recorder->unconfirmed, struct unconfirmed, place).time_ns;
  *time_ns = add_time(*time_ns, weight_ns);
}

static void charge_targets(struct recorder *recorder, const struct trace *trace,
                           duration_ns weight_ns) {
  for (uint32_t i = 0; i < trace->target_count; i++) {
    struct target *target = RUN_AT(recorder->run, targets, target, trace->targets[i]);
    add_unconfirmed(recorder, true, trace->targets[i], weight_ns);
    target->time_ns = add_time(target->time_ns, weight_ns);
    target->samples++;
  }
}

static void drop_kernel_frames(struct stage_sample *sample) {
  sample->depth -= sample->kernel_depth;
  memmove(sample->frames, sample->frames + sample->kernel_depth,
          sample->depth * sizeof *sample->frames);
  sample->kernel_depth = 0;
}

static void record(struct recorder *recorder, struct stage_sample *sample) {
  const struct stage_sample_head *head = &sample->head;
  if (sample->kernel_depth && !kernel_places_ready(recorder->places->kernel))
    drop_kernel_frames(sample);
  const struct trace *trace = find_trace(recorder, sample);
  if (head->segment.kind >= recorder->run->kinds->len)
    kinds_adopt(recorder->run, &recorder->stage->ledger);
  sample->head.segment.kind = MIN(head->segment.kind, recorder->run->kinds->len - 1);
  if (head->state == STATE_USER && sample->depth)
    spin_watch_add(&recorder->spins, recorder->places->binaries, sample->frames[0],
                   head->flags & FLAG_SPINNING);
  uint32_t row = add_row(recorder, head, trace->stack);
  recorder->samples++;
  recorder->flagged_samples++;
  for (int flag = 0; flag < FLAG_KINDS; flag++) recorder->flags[flag] += head->flags >> flag & 1;
  struct thread_kind *kind = RUN_AT(recorder->run, kinds, thread_kind, head->segment.kind);
  kind->wakes += !!(head->flags & FLAG_WOKE);
  if (head->flags & FLAG_AWAITED) kind->joined_ns = add_time(kind->joined_ns, head->weight_ns);
  if (head->last_outcome)
    history_end_segment(&recorder->history, history_turn(head->tid, head->turn - 1),
                        head->last_outcome);
  if (head->state == STATE_WAIT) return;
  add_unconfirmed(recorder, false, row, head->weight_ns);
  if (!(head->flags & FLAG_IDLE)) charge_targets(recorder, trace, head->weight_ns);
  uint32_t stack = head->flags & (FLAG_IDLE | FLAG_SPINNING) ? NO_INDEX : trace->stack;
  history_add(&recorder->history,
              (struct past_sample){stack, head->segment, head->part, (float)head->weight_ns,
                                   history_turn(head->tid, head->turn), head->tid,
                                   head->flags & FLAG_WOKE});
}

void recorder_drain(struct recorder *recorder, bool everything) {
  intake_collect(recorder->intake, everything);
  for (struct stage_sample sample; intake_next(recorder->intake, &sample);)
    record(recorder, &sample);
}

void recorder_confirm(struct recorder *recorder, bool counts) {
  struct run *run = recorder->run;
  for (guint i = 0; counts && i < recorder->unconfirmed->len; i++) {
    const struct unconfirmed *time = &g_array_index(recorder->unconfirmed, struct unconfirmed, i);
    duration_ns *measured_ns = time->is_target
                                   ? &RUN_AT(run, targets, target, time->index)->measured_ns
                                   : &RUN_AT(run, samples, sample, time->index)->measured_ns;
    *measured_ns = add_time(*measured_ns, time->time_ns);
  }
  g_array_set_size(recorder->unconfirmed, 0);
  g_hash_table_remove_all(recorder->unconfirmed_rows);
}

uint32_t recorder_take_doubts(struct recorder *recorder) {
  uint32_t doubts = 0;
  for (int flag = 0; flag < FLAG_KINDS; flag++) {
    if (recorder->flags[flag] > 1 + recorder->flagged_samples / 20) doubts |= 1U << flag;
    recorder->flags[flag] = 0;
  }
  recorder->flagged_samples = 0;
  return doubts;
}
