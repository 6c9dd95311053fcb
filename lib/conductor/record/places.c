#include "conductor/record/places.h"

#include "debuginfo/scope/interpreters.h"
#include "debuginfo/scope/scope.h"

enum { MOST_PLACES = 1 << 18, DEEPEST_INLINING = 64, BATCH_READINGS = 64 };

struct reading {
  struct binary_file *file;
  code_address address;
  struct source_frame *frames;
  size_t count;
};

/* Waking the reader costs more than most readings do, and disturbs the program. */
struct reading_batch {
  struct job job;
  struct places *places;
  size_t count;
  struct reading readings[BATCH_READINGS];
};

struct places *places_new(struct binaries *binaries) {
  struct places *places = g_new0(struct places, 1);
  places->binaries = binaries;
  places->run = binaries->run;
  places->sources = sources_new(binaries->run);
  places->file_names = file_names_new();
  places->targets = targets_new(binaries, places->sources);
  places->kernel = kernel_places_new(binaries->run);
  places->languages = languages_new(&binaries->stage->languages,
                                    (const char *const *)binaries->options->words.source_maps);
  places->all = g_ptr_array_new_with_free_func(g_free);
  places->by_address = g_hash_table_new(NULL, NULL);
  places->being_read = g_hash_table_new(NULL, NULL);
  places->lineless_frames = g_hash_table_new(NULL, NULL);
  return places;
}

void places_free(struct places *places) {
  places->closing = true;
  binaries_stop(places->binaries);
  targets_free(places->targets);
  g_hash_table_unref(places->lineless_frames);
  g_hash_table_unref(places->being_read);
  g_hash_table_unref(places->by_address);
  g_ptr_array_unref(places->all);
  languages_free(places->languages);
  kernel_places_free(places->kernel);
  file_names_free(places->file_names);
  sources_free(places->sources);
  g_free(places);
}

/* Compilers give line 0 to code that they have merged from several lines. It is its function's. */
static struct source_frame with_some_line(struct source_frame frame) {
  if (!frame.line && frame.first_line) {
    frame.file = frame.first_file;
    frame.line = frame.first_line;
  }
  return frame;
}

static bool is_in_scope(const struct run_options *options, const struct binary_file *file,
                        const struct source_frame *frame, bool is_library) {
  const char *const *patterns = (const char *const *)options->words.source_scope;
  if (!file || !file->has_lines || !frame->file) return false;
  if (is_fixed_line(options, frame->file, frame->line)) return true;
  return (!is_library || (patterns && *patterns)) && scope_has_source(patterns, frame->file);
}

/* An embedded interpreter's dispatch loop stands for every line of the scripts that it runs. With
 * no line, its time is neither tested nor charged to its caller. */
static bool hides_line(const struct run_options *options, const struct source_frame *frame) {
  return !options->words.source_scope && !options->guided && interpreter_of_loop(frame->function);
}

static void add_frame(struct places *places, const struct binary_file *file,
                      const struct source_frame *found, struct frame frame, bool is_library) {
  struct run *run = places->run;
  struct source_frame source = with_some_line(*found);
  frame.in_scope = is_in_scope(places->binaries->options, file, &source, is_library);
  if (frame.in_scope) {
    const char *binary = RUN_AT(run, modules, module, file->module)->path;
    source.file = file_names_find(places->file_names, &source, binary);
    if (!found->line) g_hash_table_add(places->lineless_frames, GUINT_TO_POINTER(run->frames->len));
  }
  frame.function = run_intern(run, source.function ?: "");
  frame.file = source.file ? sources_add(places->sources, source.file, frame.in_scope) : NO_INDEX;
  frame.line = hides_line(places->binaries->options, &source) ? 0 : source.line;
  frame.module = file ? file->module : NO_INDEX;
  g_array_append_val(run->frames, frame);
}

static struct code_place *add_place(struct places *places, code_address address,
                                    const struct binary_file *file,
                                    const struct source_frame *frames, size_t count,
                                    bool is_library) {
  struct code_place *place = g_new(struct code_place, 1);
  *place = (struct code_place){address, places->run->frames->len, (uint32_t)count,
                               .line_target = NO_INDEX};
  g_ptr_array_add(places->all, place);
  g_hash_table_insert(places->by_address, GSIZE_TO_POINTER(address), place);
  for (size_t i = 0; i < count; i++)
    add_frame(places, file, &frames[i],
              (struct frame){.address = code_offset(address), .inlined = i + 1 < count},
              is_library);
  if (file) targets_add_place(places->targets, place, file);
  return place;
}

bool places_know(const struct places *places, code_address address) {
  return g_hash_table_contains(places->by_address, GSIZE_TO_POINTER(address));
}

bool places_are_full(const struct places *places) { return places->all->len >= MOST_PLACES; }

static void read_address(struct places *places, struct reading *reading) {
  struct source_frame frames[DEEPEST_INLINING];
  reading->count = debuginfo_frames(reading->file->info, code_offset(reading->address), frames,
                                    DEEPEST_INLINING);
  reading->frames = g_memdup2(frames, reading->count * sizeof *frames);
  for (size_t i = 0; i < reading->count; i++) {
    struct source_frame frame = with_some_line(frames[i]);
    if (is_in_scope(places->binaries->options, reading->file, &frame, false))
      sources_scan_ahead(places->sources, frame.file);
  }
}

static void read_batch(struct job *job) {
  struct reading_batch *batch = (struct reading_batch *)job;
  for (size_t i = 0; i < batch->count && !batch->places->closing; i++)
    read_address(batch->places, &batch->readings[i]);
}

static void finish_reading(struct places *places, struct reading *reading) {
  g_hash_table_remove(places->being_read, GSIZE_TO_POINTER(reading->address));
  if (!places->closing && !reading->file->replaced && !places_know(places, reading->address) &&
      !places_are_full(places))
    add_place(places, reading->address, reading->file, reading->frames, reading->count, false);
  g_free(reading->frames);
}

static void finish_batch(struct job *job) {
  struct reading_batch *batch = (struct reading_batch *)job;
  for (size_t i = 0; i < batch->count; i++) finish_reading(batch->places, &batch->readings[i]);
  g_free(batch);
}

void places_start_reading(struct places *places) {
  struct reading_batch *batch = g_steal_pointer(&places->unread);
  if (batch) background_add(places->binaries->background, &batch->job);
}

bool places_prepare(struct places *places, code_address address) {
  if (places_know(places, address) || places_are_full(places)) return true;
  if (!binaries_prepare(places->binaries, code_module_number(address))) return false;
  struct binary_file *file = binaries_get(places->binaries, code_module_number(address));
  if (!file || !file->info) return true;
  if (!g_hash_table_add(places->being_read, GSIZE_TO_POINTER(address))) return false;
  if (!places->unread) {
    places->unread = g_new(struct reading_batch, 1);
    *places->unread = (struct reading_batch){{LANE_READING, read_batch, finish_batch}, places};
  }
  places->unread->readings[places->unread->count++] = (struct reading){file, address};
  if (places->unread->count == BATCH_READINGS) places_start_reading(places);
  return false;
}

const struct code_place *places_find(struct places *places, code_address address) {
  struct code_place *place = g_hash_table_lookup(places->by_address, GSIZE_TO_POINTER(address));
  if (place) return place;
  if (is_language_frame(address) && !places_are_full(places)) {
    struct described_frame frame = languages_describe(places->languages, address);
    return places_describe(places, address, frame.module, &frame.source, 1, frame.is_library);
  }
  struct binary_file *file = binaries_get(places->binaries, code_module_number(address));
  if (address && (!file || places_are_full(places))) return places_find(places, 0);
  struct source_frame frames[DEEPEST_INLINING] = {0};
  size_t count = 1;
  if (file && file->info)
    count = debuginfo_frames(file->info, code_offset(address), frames, DEEPEST_INLINING);
  return add_place(places, address, file, frames, count, false);
}

const struct code_place *places_describe(struct places *places, code_address address,
                                         const char *module, const struct source_frame *frames,
                                         size_t count, bool is_library) {
  if (places_know(places, address) || places_are_full(places)) return places_find(places, address);
  return add_place(places, address, binaries_described(places->binaries, module), frames, count,
                   is_library);
}

static gboolean is_in_replaced_file(void *address, void *found, void *context) {
  (void)address;
  const struct code_place *place = found;
  const struct places *places = context;
  uint32_t module = RUN_AT(places->run, frames, frame, place->first_frame)->module;
  return module != NO_INDEX &&
         ((struct binary_file *)places->binaries->files->pdata[module])->replaced;
}

void places_forget_replaced(struct places *places) {
  if (places->generation == places->binaries->replacements) return;
  places->generation = places->binaries->replacements;
  g_hash_table_foreach_remove(places->by_address, is_in_replaced_file, places);
}
