#include "conductor/points/named_points.h"

#include "conductor/stage_file.h"
#include "debuginfo/scope/scope.h"

#define NEXT_QUESTION (500 * MICROSECOND)
enum { MOST_ANSWERS_IN_A_ROW = 64 };

static void free_point(void *data) {
  struct named_point *point = data;
  g_free(point->name);
  point_spec_finish(&point->spec);
  g_free(point->line.file);
  g_array_unref(point->sites);
  g_free(point);
}

static void close_info(void *info) { debuginfo_close(info); }

static void list_on_stage(struct stage_sites *stage, const struct named_point *point) {
  struct stage_named_point *shared = &stage->named[point->index];
  size_t length = strlen(point->name);
  g_strlcpy(shared->name, point->name + length - MIN(length, sizeof shared->name - 1),
            sizeof shared->name);
  if (point->spec.form == FORM_CALL)
    g_strlcpy(shared->call, point->spec.subject, sizeof shared->call);
  g_strlcpy(shared->program, point->spec.program ?: "", sizeof shared->program);
  g_strlcpy(shared->thread, point->spec.thread ?: "", sizeof shared->thread);
  shared->has_caller = point->spec.caller != NULL;
  atomic_store(&stage->named_count, point->index + 1);
}

struct named_point *named_points_add(struct named_points *named, const char *name) {
  struct named_point *point = g_new(struct named_point, 1);
  *point = (struct named_point){g_strdup(name), .index = named->points->len,
                                .sites = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
  if (!point_spec_parse(name, &point->spec, NULL) || point->index == STAGE_POINTS) {
    free_point(point);
    return NULL;
  }
  if (point->spec.form == FORM_CODE) source_line_parse(point->spec.subject, &point->line);
  point->found = point->spec.form == FORM_CALL;
  g_ptr_array_add(named->points, point);
  list_on_stage(named->sites.shared, point);
  if (!point->found || point->spec.caller) sites_seek_code(&named->sites);
  return point;
}

static bool is_repeat(char *const *names, char *const *name) {
  while (strcmp(*names, *name) != 0) names++;
  return names != name;
}

void named_points_init(struct named_points *named, struct binaries *binaries,
                       struct breakpoints *breakpoints) {
  *named = (struct named_points){binaries,
                                 {&binaries->stage->sites, breakpoints},
                                 g_ptr_array_new_with_free_func(free_point),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                 g_hash_table_new_full(NULL, NULL, NULL, close_info)};
  char *const *names = binaries->options->words.progress;
  for (char *const *name = names; name && *name; name++)
    if (!progress_is_requests(*name) && !is_repeat(names, name)) named_points_add(named, *name);
}

void named_points_finish(struct named_points *named) {
  g_ptr_array_unref(named->points);
  g_hash_table_unref(named->returns);
  g_hash_table_unref(named->symbols);
}

static bool is_in_scope(const struct named_points *named, uint32_t module_index) {
  const struct stage_module *module = &named->binaries->stage->modules.entries[module_index];
  g_autofree char *path = STAGE_TEXT(module->path);
  return scope_has_binary((const char *const *)named->binaries->options->words.binary_scope, path,
                          module->is_executable);
}

/* Outside the scope, only what is still missing is sought: libc has a `step` and an `advance`. */
static bool is_sought(const struct named_point *point, bool in_scope) {
  bool is_script = point->line.file && g_str_has_suffix(point->line.file, ".py");
  return point->spec.form != FORM_CALL && !is_script &&
         (in_scope || !(point->found_in_scope || point->nearest_line));
}

static void search_module(struct named_points *named, uint32_t module_index, bool in_scope) {
  bool needed = false, needs_lines = in_scope;
  for (guint i = 0; i < named->points->len; i++) {
    const struct named_point *point = named->points->pdata[i];
    needed |= is_sought(point, in_scope) || point->spec.caller;
    needs_lines |= is_sought(point, in_scope) && point->line.file;
  }
  struct debuginfo *info =
      needed ? binaries_open_module(named->binaries, module_index, !needs_lines) : NULL;
  if (!info) return;
  struct site_batch batch;
  site_batch_init(&batch, info, module_index, named->binaries->run);
  for (guint i = 0; i < named->points->len; i++) {
    struct named_point *point = named->points->pdata[i];
    if (point->spec.caller) site_batch_add_caller(&batch, point);
    if (!is_sought(point, in_scope) || !site_batch_add_point(&batch, point)) continue;
    point->found = true;
    point->found_in_scope |= in_scope;
  }
  site_batch_finish(&batch, &named->sites);
  debuginfo_close(info);
}

static void search_new_modules(struct named_points *named) {
  struct stage *stage = named->binaries->stage;
  uint32_t count = MIN(LOAD(stage->modules.count), STAGE_MODULES);
  for (int in_scope = 1; in_scope >= 0; in_scope--)
    for (uint32_t i = 0; i < count; i++) {
      if (named->searched[i] || atomic_load(&stage->sites.searches[i]) != MODULE_ASKED ||
          is_in_scope(named, i) != in_scope)
        continue;
      named->searched[i] = true;
      search_module(named, i, in_scope);
      atomic_store(&stage->sites.searches[i], MODULE_SEARCHED);
    }
}

static void add_return(struct named_points *named, uint32_t index, code_address place) {
  uint32_t module_index = code_module_number(place) - 1;
  if (index >= named->points->len || module_index >= STAGE_MODULES ||
      !g_hash_table_add(named->returns, g_strdup_printf("%u %" G_GUINT64_FORMAT, index, place)))
    return;
  void *key = GUINT_TO_POINTER(module_index);
  if (!g_hash_table_contains(named->symbols, key))
    g_hash_table_insert(named->symbols, key,
                        binaries_open_module(named->binaries, module_index, true));
  struct debuginfo *info = g_hash_table_lookup(named->symbols, key);
  if (!info) return;
  struct site_batch batch;
  site_batch_init(&batch, info, module_index, named->binaries->run);
  site_batch_add_return(&batch, named->points->pdata[index], code_offset(place));
  site_batch_finish(&batch, &named->sites);
}

/* One whose writer has not finished is looked at again, and does not hold up the rest. Returns
 * whether there were new ones. */
static bool answer_returns(struct named_points *named) {
  uint32_t before = named->returns_answered;
  struct stage_sites *shared = named->sites.shared;
  uint32_t asked = MIN(LOAD(shared->returns_asked), STAGE_RETURNS);
  for (uint32_t i = named->returns_answered; i < asked; i++) {
    code_address place = atomic_load(&shared->returns[i].place);
    if (!place) continue;
    add_return(named, shared->returns[i].named, place);
    named->returns_answered += i == named->returns_answered;
    atomic_store(&shared->returns_answered, i + 1);
  }
  return named->returns_answered != before;
}

/* An interpreter that has a point judges its callers by itself, call by call. */
static void leave_callers_to_interpreters(struct named_points *named) {
  for (guint i = 0; i < named->points->len; i++) {
    struct named_point *point = named->points->pdata[i];
    point->found_caller |= LOAD(named->binaries->stage->languages.points[i].found) != 0;
  }
}

void named_points_search(struct named_points *named) {
  if (!LOAD(named->sites.shared->seeks_code)) return;
  leave_callers_to_interpreters(named);
  search_new_modules(named);
  /* A thread waits for each answer, and often has its next question at once. */
  for (int i = 0; answer_returns(named) && i < MOST_ANSWERS_IN_A_ROW; i++)
    g_usleep(NEXT_QUESTION / MICROSECOND);
  /* Only now is it worth finding out what a breakpoint costs. */
  for (uint32_t i = 0; i < named->sites.count && !named->sites.breakpoints->tried; i++)
    if (LOAD(named->sites.shared->entries[i].patch_refusal))
      breakpoints_work(named->sites.breakpoints);
}
