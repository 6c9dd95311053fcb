#include "analysis/predict/crews.h"

#include "analysis/predict/tuning.h"
#include "common/function_name.h"

#define KIND(contexts, index) AT((contexts)->kinds, pooled_kind, index)

/* Kinds beyond these, in runs of many programs, are each a crew of their own. */
enum { MOST_COMPARED = 2 * MOST_THREAD_KINDS, KEPT_NAME_BYTES = 15 };

/* For each kind, the share of its time in each function: as the innermost, and as the outermost. */
struct habits {
  uint32_t kinds, subjects;
  float *inner, *outer;
};

static double time_of(const struct pooled_kind *kind) { return kind->running_ns + kind->asleep_ns; }

static struct habits count_habits(const struct contexts *contexts) {
  struct habits habits = {MIN(contexts->kinds->len, MOST_COMPARED), contexts->subjects->len};
  habits.inner = g_new0(float, (size_t)habits.kinds *habits.subjects + 1);
  habits.outer = g_new0(float, (size_t)habits.kinds *habits.subjects + 1);
  g_autofree uint32_t *roots = g_new0(uint32_t, contexts->paths->len + 1);
  for (guint i = 0; i < contexts->paths->len; i++) {
    const struct call_path *path = AT(contexts->paths, call_path, i);
    roots[i] = path->caller == NO_INDEX ? path->function : roots[path->caller];
  }
  for (guint i = 0; i < contexts->all->len; i++) {
    const struct context *context = AT(contexts->all, context, i);
    if (context->kind >= habits.kinds || context->path == NO_INDEX || context->time_ns <= 0)
      continue;
    float share = (float)(context->time_ns / time_of(KIND(contexts, context->kind)));
    size_t row = (size_t)context->kind * habits.subjects;
    habits.inner[row + AT(contexts->paths, call_path, context->path)->function] += share;
    habits.outer[row + roots[context->path]] += share;
  }
  return habits;
}

/* The user's function that the kind starts in, or NO_INDEX. */
static uint32_t routine_of(const struct habits *habits, uint32_t kind) {
  if (kind >= habits->kinds) return NO_INDEX;
  const float *shares = &habits->outer[(size_t)kind * habits->subjects];
  uint32_t best = NO_INDEX;
  for (uint32_t i = 0; i < habits->subjects; i++)
    if (shares[i] > (best == NO_INDEX ? 0 : shares[best])) best = i;
  return best;
}

/* The share of the first kind's time in functions that the second is at home in too. */
static double shared_time(const struct habits *habits, uint32_t first, uint32_t second) {
  const float *a = &habits->inner[(size_t)first * habits->subjects];
  const float *b = &habits->inner[(size_t)second * habits->subjects];
  double shared = 0;
  for (uint32_t i = 0; i < habits->subjects; i++) shared += MIN(a[i], 2 * b[i]);
  return shared;
}

/* The share of the kind's time that is in the function, which may be NO_INDEX, or in its callees.
 */
static double share_under(const struct contexts *contexts, uint32_t kind, uint32_t function) {
  if (function == NO_INDEX) return 0;
  const GArray *list = AT(contexts->subjects, subject, function)->contexts;
  double time_ns = 0;
  for (guint i = 0; i < list->len; i++) {
    const struct context *context = AT(contexts->all, context, INDEX_AT(list, i));
    if (context->kind == kind) time_ns += context->time_ns;
  }
  return time_ns / MAX(time_of(KIND(contexts, kind)), 1);
}

static bool is_sleeper(const struct pooled_kind *kind) {
  return !kind->is_main && kind->visits == 0 && kind->asleep_ns >= SLEEPER_SHARE * time_of(kind);
}

static bool belong_together(const struct contexts *contexts, const struct habits *habits,
                            uint32_t first, uint32_t second) {
  if (is_sleeper(KIND(contexts, first)) || is_sleeper(KIND(contexts, second)))
    return is_sleeper(KIND(contexts, first)) && is_sleeper(KIND(contexts, second));
  if (first >= habits->kinds || second >= habits->kinds) return false;
  double shared = MAX(shared_time(habits, first, second), shared_time(habits, second, first));
  if (shared < SAME_CODE_SHARE) return false;
  /* Threads with different tasks may spend much of their time in the same small helpers. */
  bool same_task = share_under(contexts, first, routine_of(habits, second)) > 1 - SAME_CODE_SHARE ||
                   share_under(contexts, second, routine_of(habits, first)) > 1 - SAME_CODE_SHARE;
  return same_task || shared >= (1 + SAME_CODE_SHARE) / 2;
}

static void form_crews(struct contexts *contexts, const struct habits *habits) {
  for (guint i = 0; i < contexts->kinds->len; i++) {
    guint earlier = 0, compared = MIN(i, MOST_COMPARED);
    while (earlier < compared && !belong_together(contexts, habits, i, earlier)) earlier++;
    KIND(contexts, i)->crew =
        earlier < compared ? KIND(contexts, earlier)->crew : contexts->crew_count++;
  }
}

static bool names_program(const GPtrArray *runs, const char *thread_name) {
  const struct run *run = runs->pdata[runs->len - 1];
  for (guint i = 0; i < run->modules->len; i++) {
    const struct module *module = RUN_AT(run, modules, module, i);
    const char *slash = strrchr(module->path, '/');
    /* The kernel keeps only the start of a name. */
    if (module->is_executable &&
        !strncmp(slash ? slash + 1 : module->path, thread_name, KEPT_NAME_BYTES))
      return true;
  }
  return false;
}

/* Threads take their parent's name, so a name counts only if no main thread has it. */
static const char *name_of(struct contexts *contexts, const struct pooled_kind *kind,
                           uint32_t routine) {
  uint32_t mains = 0;
  bool inherited = !*kind->thread_name || names_program(contexts->runs, kind->thread_name);
  for (guint i = 0; i < MIN(contexts->kinds->len, MOST_COMPARED); i++) {
    const struct pooled_kind *other = KIND(contexts, i);
    mains += other->is_main && time_of(other) > 0;
    inherited |= other->is_main && !strcmp(other->thread_name, kind->thread_name);
  }
  if (kind->is_main) return mains > 1 && *kind->thread_name ? kind->thread_name : "main";
  if (inherited && routine != NO_INDEX) return AT(contexts->subjects, subject, routine)->function;
  g_autofree char *name = g_strdup(*kind->thread_name ? kind->thread_name : "unnamed");
  size_t length = strlen(name);
  while (length > 1 && strchr("0123456789-_ #/:.", name[length - 1])) name[--length] = '\0';
  return g_string_chunk_insert_const(contexts->strings, name);
}

static bool main_runs_too(const struct contexts *contexts, uint32_t routine) {
  for (guint i = 0; i < MIN(contexts->kinds->len, MOST_COMPARED); i++)
    if (KIND(contexts, i)->is_main && share_under(contexts, i, routine) > 1 - SAME_CODE_SHARE)
      return true;
  return false;
}

/* Whether a main thread is held up by some thread that has not been found to be the job's. */
static bool job_lacks_waker(const struct contexts *contexts) {
  bool is_held_up = false;
  for (guint i = 0; i < contexts->kinds->len; i++) {
    const struct pooled_kind *kind = KIND(contexts, i);
    if (kind->is_job && !kind->is_main && kind->wakes > 0) return false;
    is_held_up |= kind->is_main && kind->locked_ns > (1 - SLEEPER_SHARE) * time_of(kind);
  }
  return is_held_up;
}

/* A thread is tied to the job if it waits for it or is waited for, or does as a main thread does.
 * While the main threads do little, or lack a waker, so is one that reports to others; and failing
 * that, any. */
static void find_job(struct contexts *contexts, const uint32_t *routines) {
  double all_ns = 0, main_ns = 0, job_ns = 0;
  for (guint i = 0; i < contexts->kinds->len; i++) {
    all_ns += KIND(contexts, i)->worked_ns;
    if (KIND(contexts, i)->is_main) main_ns += KIND(contexts, i)->worked_ns;
  }
  double little_ns = (1 - SLEEPER_SHARE) * all_ns;
  for (guint i = 0; i < contexts->kinds->len; i++) {
    struct pooled_kind *kind = KIND(contexts, i);
    bool waits = kind->waited_ns + kind->joined_ns > LINKED_SHARE * time_of(kind);
    kind->is_linked = waits || kind->wakes > 0 || kind->visits > 0;
    kind->is_job = kind->is_main || waits || (kind->wakes > 0 && main_ns < little_ns) ||
                   main_runs_too(contexts, routines[i]);
    if (kind->is_job) job_ns += kind->worked_ns;
  }
  bool lacks_waker = job_lacks_waker(contexts);
  for (guint i = 0; lacks_waker && i < contexts->kinds->len; i++)
    KIND(contexts, i)->is_job |= KIND(contexts, i)->wakes > 0;
  for (guint i = 0; job_ns < LINKED_SHARE * all_ns && i < contexts->kinds->len; i++)
    KIND(contexts, i)->is_job = true;
}

/* The outermost function that has much of the crew's time, on a path that no other crew takes; or
 * NULL. */
static const char *task_of(const struct contexts *contexts, uint32_t crew) {
  g_autofree double *own_ns = g_new0(double, contexts->paths->len + 1);
  g_autofree bool *is_shared = g_new0(bool, contexts->paths->len + 1);
  double total_ns = 0;
  for (guint i = 0; i < contexts->all->len; i++) {
    const struct context *context = AT(contexts->all, context, i);
    if (context->kind == NO_INDEX || context->path == NO_INDEX) continue;
    if (KIND(contexts, context->kind)->crew != crew) {
      is_shared[context->path] = true;
      continue;
    }
    own_ns[context->path] += context->time_ns;
    total_ns += context->time_ns;
  }
  const char *task = NULL;
  for (guint i = contexts->paths->len; i-- > 0;) {
    const struct call_path *path = AT(contexts->paths, call_path, i);
    if (!is_shared[i] && 2 * own_ns[i] > total_ns)
      task = AT(contexts->subjects, subject, path->function)->function;
    if (path->caller == NO_INDEX) continue;
    own_ns[path->caller] += own_ns[i];
    is_shared[path->caller] |= is_shared[i];
  }
  return task;
}

/* The pools of one program often start in one function. A name must stand for one crew. */
static void tell_namesakes_apart(struct contexts *contexts) {
  guint count = MIN(contexts->crew_count, MOST_COMPARED);
  const char *names[MOST_COMPARED], *tasks[MOST_COMPARED];
  for (guint i = 0; i < count; i++) names[i] = crew_name(contexts, i);
  for (guint i = 0; i < count; i++) {
    guint namesakes = 0, place = 1;
    for (guint j = 0; j < count; j++) namesakes += !strcmp(names[i], names[j]);
    tasks[i] = NULL;
    if (namesakes < 2 || !*names[i]) continue;
    const char *task = task_of(contexts, i);
    for (guint j = 0; j < i; j++) {
      if (strcmp(names[i], names[j]) != 0) continue;
      place++;
      if (!g_strcmp0(task, tasks[j])) task = NULL;
    }
    g_autofree char *number = g_strdup_printf("%u", place);
    tasks[i] = task ?: g_string_chunk_insert_const(contexts->strings, number);
  }
  for (guint i = 0; i < contexts->kinds->len; i++)
    if (KIND(contexts, i)->crew < count) KIND(contexts, i)->task = tasks[KIND(contexts, i)->crew];
}

void crews_find(struct contexts *contexts) {
  struct habits habits = count_habits(contexts);
  g_autofree uint32_t *routines = g_new0(uint32_t, contexts->kinds->len + 1);
  for (guint i = 0; i < contexts->kinds->len; i++) {
    routines[i] = routine_of(&habits, i);
    KIND(contexts, i)->name = name_of(contexts, KIND(contexts, i), routines[i]);
  }
  form_crews(contexts, &habits);
  tell_namesakes_apart(contexts);
  find_job(contexts, routines);
  g_free(habits.inner);
  g_free(habits.outer);
}

bool kind_has_name(const struct contexts *contexts, uint32_t index, const char *name) {
  const struct pooled_kind *kind = KIND(contexts, index);
  /* Every thread of a program called "main" inherits that name. */
  return !strcmp(kind->name, name) ||
         (!strcmp(kind->thread_name, name) && strcmp(name, "main") != 0) ||
         (kind->is_main && !strcmp(name, "main")) || function_has_name(kind->name, name) ||
         !strcmp(crew_name(contexts, kind->crew), name);
}

const char *crew_name(const struct contexts *contexts, uint32_t crew) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  const char *task = NULL;
  for (guint i = 0; i < contexts->kinds->len; i++) {
    const struct pooled_kind *kind = KIND(contexts, i);
    if (kind->crew == crew) task = kind->task;
    if (kind->crew == crew && time_of(kind) > 0 &&
        !g_ptr_array_find_with_equal_func(names, kind->name, g_str_equal, NULL))
      g_ptr_array_add(names, (void *)kind->name);
  }
  g_ptr_array_add(names, NULL);
  g_autofree char *joined = g_strjoinv(", ", (char **)names->pdata);
  g_autofree char *name = g_strconcat(joined, task ? "/" : NULL, task, NULL);
  return g_string_chunk_insert_const(contexts->strings, name);
}
