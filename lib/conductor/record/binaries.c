#include "conductor/record/binaries.h"

#include "conductor/record/module_file.h"
#include "debuginfo/scope/scope.h"

/* Samples wait this long for a debug file. Then they go on without lines until it comes. */
#define DOWNLOAD_PATIENCE (2 * SECOND)

struct opening {
  struct job job;
  struct binaries *binaries;
  uint32_t index;
  struct stage_module module;
  instant_ns began_ns;
  struct binary_file file;   /* what was found */
  struct binary_file before; /* what was found without the servers, unless the run has it */
  char *problem, *problem_before;
};

static void free_file(void *data) {
  struct binary_file *file = data;
  debuginfo_close(file->info);
  g_free(file);
}

void binaries_init(struct binaries *binaries, struct stage *stage, struct run *run,
                   const struct run_options *options) {
  memset(binaries, 0, offsetof(struct binaries, slots));
  binaries->stage = stage;
  binaries->run = run;
  binaries->options = options;
  binaries->background = background_new();
  binaries->files = g_ptr_array_new_with_free_func(free_file);
  binaries->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  binaries->download_deadline = INT64_MAX;
}

void binaries_stop(struct binaries *binaries) {
  binaries->download_deadline = 0;
  if (binaries->background) background_free(binaries->background);
  binaries->background = NULL;
}

void binaries_finish(struct binaries *binaries) {
  binaries_stop(binaries);
  g_hash_table_unref(binaries->by_name);
  g_ptr_array_unref(binaries->files);
}

static struct debuginfo_options options_of(const struct binaries *binaries, bool symbols_only) {
  return (struct debuginfo_options){.source_maps =
                                        (const char *const *)binaries->options->words.source_maps,
                                    .symbols_only = symbols_only};
}

static bool has_fixed_function(const struct run_options *options, struct debuginfo *info) {
  for (char **name = options->words.fixed_functions; info && name && *name; name++)
    if (debuginfo_find_function(info, *name, NULL)) return true;
  return false;
}

static void open_file(struct job *job) {
  struct opening *opening = (struct opening *)job;
  const struct run_options *options = opening->binaries->options;
  struct binary_file *file = &opening->file;
  g_autoptr(GError) error = NULL;
  file->in_scope = scope_has_binary((const char *const *)options->words.binary_scope,
                                    opening->module.path, opening->module.is_executable);
  struct debuginfo_options how = options_of(opening->binaries, !file->in_scope);
  how.debuginfod = job->lane == LANE_DOWNLOADING;
  how.download_deadline = &opening->binaries->download_deadline;
  if (*opening->module.path != '[') file->info = module_file_open(&opening->module, how, &error);
  if (file->info) debuginfo_build_id(file->info);
  file->has_lines = file->info && debuginfo_has_lines(file->info);
  file->selectable = file->has_lines || file->in_scope || options->changes ||
                     has_fixed_function(options, file->info);
  if (error)
    opening->problem = g_strdup(error->message);
  else if (file->info && file->in_scope)
    opening->problem = debuginfo_explain_no_lines(file->info);
}

static struct binary_file *add_file(struct binaries *binaries, struct binary_file found,
                                    const char *path, const char *build_id, bool is_executable) {
  struct run *run = binaries->run;
  char *name = g_strconcat(path, "\n", build_id, NULL);
  struct binary_file *file = g_hash_table_lookup(binaries->by_name, name);
  if (file && (file->info || !found.info) && !(file->downloading && found.has_lines)) {
    debuginfo_close(found.info);
    g_free(name);
    return file;
  }
  file = g_memdup2(&found, sizeof found);
  file->module = run->modules->len;
  struct module module = {run_intern(run, path), run_intern(run, build_id), is_executable,
                          file->in_scope, file->has_lines};
  g_array_append_val(run->modules, module);
  g_ptr_array_add(binaries->files, file);
  g_hash_table_insert(binaries->by_name, name, file);
  return file;
}

static void publish(struct opening *opening, struct binary_file found, const char *problem) {
  struct binaries *binaries = opening->binaries;
  const struct stage_module *module = &opening->module;
  g_autofree char *loaded_id = module_file_build_id(module);
  found.problem = problem ? run_intern(binaries->run, problem) : NULL;
  struct binary_file *file =
      add_file(binaries, found, module->path,
               found.info ? debuginfo_build_id(found.info) : loaded_id, module->is_executable);
  binaries->slots[opening->index].file = file;
  STORE(binaries->stage->modules.entries[opening->index].out_of_scope, !file->selectable);
}

static void end_opening(struct opening *opening) {
  opening->binaries->slots[opening->index].opening = NULL;
  debuginfo_close(opening->before.info);
  g_free(opening->problem);
  g_free(opening->problem_before);
  g_free(opening);
}

static void finish_download(struct job *job) {
  struct opening *opening = (struct opening *)job;
  struct binaries *binaries = opening->binaries;
  struct binary_file *stand_in = binaries->slots[opening->index].file;
  if (!stand_in && !opening->file.info)
    publish(opening,
            (struct binary_file){g_steal_pointer(&opening->before.info), 0, true,
                                 opening->before.has_lines, opening->before.selectable},
            opening->problem_before);
  else if (!stand_in || opening->file.has_lines)
    publish(opening, opening->file, opening->problem);
  else
    debuginfo_close(opening->file.info);
  if (stand_in) {
    stand_in->downloading = false;
    stand_in->replaced = stand_in != binaries->slots[opening->index].file;
    binaries->replacements += stand_in->replaced;
    if (opening->problem) stand_in->problem = run_intern(binaries->run, opening->problem);
  }
  end_opening(opening);
}

static void finish_opening(struct job *job) {
  struct opening *opening = (struct opening *)job;
  struct binaries *binaries = opening->binaries;
  struct debuginfo *info = opening->file.info;
  if (!info || !binaries->options->words.debuginfod || !debuginfo_lacks_files(info)) {
    publish(opening, opening->file, opening->problem);
    end_opening(opening);
    return;
  }
  opening->before = opening->file;
  opening->problem_before = g_steal_pointer(&opening->problem);
  opening->file = (struct binary_file){0};
  opening->began_ns = clock_now();
  *job = (struct job){LANE_DOWNLOADING, open_file, finish_download};
  background_add(binaries->background, job);
}

static void go_on_without_download(struct opening *opening) {
  struct binary_file stand_in = opening->before;
  stand_in.downloading = true;
  opening->before.info = NULL;
  publish(opening, stand_in, opening->problem_before);
}

bool binaries_prepare(struct binaries *binaries, uint32_t module_number) {
  if (!module_number || module_number > STAGE_MODULES) return true;
  struct binary_slot *slot = &binaries->slots[module_number - 1];
  const struct stage_module *module = &binaries->stage->modules.entries[module_number - 1];
  if (slot->file || (!slot->opening && !atomic_load(&module->ready))) return true;
  if (!slot->opening) {
    struct opening *opening = slot->opening = g_new(struct opening, 1);
    *opening =
        (struct opening){{LANE_OPENING, open_file, finish_opening}, binaries, module_number - 1};
    module_file_copy_entry(&opening->module, module);
    background_add(binaries->background, &opening->job);
  } else if (slot->opening->began_ns && clock_now() > slot->opening->began_ns + DOWNLOAD_PATIENCE) {
    go_on_without_download(slot->opening);
  }
  return slot->file;
}

struct binary_file *binaries_get(struct binaries *binaries, uint32_t module_number) {
  if (!module_number || module_number > STAGE_MODULES) return NULL;
  while (!binaries_prepare(binaries, module_number)) {
    background_collect(binaries->background, clock_now() + MILLISECOND);
    if (!binaries->slots[module_number - 1].file) g_usleep(1000);
  }
  return binaries->slots[module_number - 1].file;
}

struct binary_file *binaries_described(struct binaries *binaries, const char *name) {
  struct binary_file file = {.in_scope = true, .has_lines = true, .selectable = true};
  return add_file(binaries, file, name, "", false);
}

/* Samples will list the file anew, and if it has no build ID, by nothing but its path. */
static void open_before_deletion(struct binaries *binaries) {
  _Atomic uint32_t *asked = &binaries->stage->modules.about_to_go;
  uint32_t number = LOAD(*asked);
  if (!number || !binaries_prepare(binaries, number)) return;
  struct binary_file *file = binaries_get(binaries, number);
  if (file)
    g_hash_table_insert(
        binaries->by_name,
        g_strconcat(RUN_AT(binaries->run, modules, module, file->module)->path, "\n", NULL), file);
  atomic_compare_exchange_strong(asked, &number, 0);
}

void binaries_open_programs(struct binaries *binaries) {
  open_before_deletion(binaries);
  uint32_t listed = LOAD(binaries->stage->modules.count), count = MIN(listed, STAGE_MODULES);
  for (; binaries->programs_seen < count; binaries->programs_seen++) {
    const struct stage_module *module = &binaries->stage->modules.entries[binaries->programs_seen];
    if (!atomic_load(&module->ready) && binaries->programs_seen + 1 == count) return;
    if (module->is_executable) binaries_prepare(binaries, binaries->programs_seen + 1);
  }
}

struct debuginfo *binaries_open_module(struct binaries *binaries, uint32_t module_index,
                                       bool symbols_only) {
  struct stage_module module;
  module_file_copy_entry(&module, &binaries->stage->modules.entries[module_index]);
  struct debuginfo_options how = options_of(binaries, symbols_only);
  how.debuginfod = binaries->options->words.debuginfod;
  how.download_deadline = &binaries->brief_deadline;
  /* The program is waiting, so a server that has once used up its time is not asked again. */
  bool ran_out = binaries->brief_deadline && clock_now() > binaries->brief_deadline;
  if (!ran_out) binaries->brief_deadline = clock_now() + DOWNLOAD_PATIENCE;
  struct debuginfo *info = *module.path == '[' ? NULL : module_file_open(&module, how, NULL);
  if (info && how.debuginfod) debuginfo_has_lines(info);
  if (clock_now() < binaries->brief_deadline) binaries->brief_deadline = 0;
  return info;
}
