#include "analysis/explain/threads.h"

#include "analysis/hotspots/hotspots.h"
#include "analysis/predict/crews.h"
#include "common/numbering.h"

/* A wait that takes less of its crew's time than this explains nothing. */
#define SMALLEST_WAIT 0.005

uint32_t crew_of_sample(const struct contexts *contexts, guint run_index,
                        const struct sample *sample) {
  const struct run *run = contexts->runs->pdata[run_index];
  if (!sample->kind_number || sample->kind_number > MIN(run->kinds->len, MOST_THREAD_KINDS))
    return NO_INDEX;
  return AT(contexts->kinds, pooled_kind,
            contexts->numbers[run_index].kinds[sample->kind_number - 1])
      ->crew;
}

static void count_threads(const struct contexts *contexts, guint run_index, GArray *crews) {
  const struct run *run = contexts->runs->pdata[run_index];
  g_autoptr(GHashTable) seen = pairs_new();
  g_autofree uint32_t *counts = g_new0(uint32_t, crews->len + 1);
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    uint32_t crew = crew_of_sample(contexts, run_index, sample), next = g_hash_table_size(seen);
    if (crew != NO_INDEX)
      counts[crew] += pairs_number(seen, crew + 1, sample->thread, next) == next;
  }
  int64_t launches = MAX(run->totals.launches, 1);
  for (guint i = 0; i < crews->len; i++)
    AT(crews, crew, i)->threads =
        MAX(AT(crews, crew, i)->threads, (counts[i] + launches - 1) / launches);
}

/* The user's innermost line, and the innermost named call outside the kernel. */
static struct wait_site site_of(const struct run *run, const struct sample *sample, uint32_t crew) {
  struct wait_site site = {crew, "", "", .rival = NO_INDEX};
  for (uint32_t at = sample->stack; at != NO_INDEX && !*site.file;
       at = RUN_AT(run, stacks, stack, at)->caller) {
    const struct frame *frame = RUN_AT(run, frames, frame, RUN_AT(run, stacks, stack, at)->frame);
    if (!*site.call && !frame->kernel) site.call = frame->function;
    if (!frame->in_scope || !frame->line ||
        is_wait_wrapper(file_path(run, frame->file), frame->inlined))
      continue;
    site.file = file_path(run, frame->file);
    site.line = frame->line;
  }
  return site;
}

struct waiting {
  uint32_t site, crew, run;
  uint64_t lock;
  int32_t pid;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_lock(const void *left, const void *right) {
  const struct waiting *a = left, *b = right;
  return ORDER(a->run, b->run) ?: ORDER(a->pid, b->pid) ?: ORDER(a->lock, b->lock);
}

static void add_waits(const struct contexts *contexts, guint run_index, GArray *waits,
                      GHashTable *known, GArray *locks) {
  const struct run *run = contexts->runs->pdata[run_index];
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    uint32_t crew = crew_of_sample(contexts, run_index, sample);
    bool waits_on_cpu = sample->flags & (SAMPLE_IDLE | DOUBT_SPINNING);
    if (crew == NO_INDEX || (sample->state != SAMPLE_WAIT && !waits_on_cpu)) continue;
    struct wait_site site = site_of(run, sample, crew);
    g_autofree char *key =
        g_strdup_printf("%u %u %s", crew, site.line, *site.file ? site.file : site.call);
    uint32_t index = names_number(known, key, waits->len);
    if (index == waits->len) g_array_append_val(waits, site);
    struct wait_site *found = AT(waits, wait_site, index);
    if ((double)sample->time_ns > found->time_ns) found->call = site.call;
    found->time_ns += (double)sample->time_ns;
    found->is_for_thread |= sample->object != 0;
    int32_t pid =
        sample->thread == NO_INDEX ? 0 : RUN_AT(run, threads, thread, sample->thread)->pid;
    /* Those who wait on one condition wait side by side, and not for each other. */
    if (sample->object && strstr(site.call, "lock") && !strstr(site.call, "wait"))
      g_array_append_vals(locks, &(struct waiting){index, crew, run_index, sample->object, pid}, 1);
  }
}

static void find_rivals(struct thread_summary *summary, GArray *locks) {
  g_array_sort(locks, by_lock);
  for (guint first = 0, end = 0; first < locks->len; first = end) {
    uint32_t one = AT(locks, waiting, first)->crew, other = one;
    for (; end < locks->len && !by_lock(AT(locks, waiting, first), AT(locks, waiting, end)); end++)
      if (AT(locks, waiting, end)->crew != one) other = AT(locks, waiting, end)->crew;
    if (one == other && AT(summary->crews, crew, one)->threads < 2) continue;
    for (guint i = first; i < end; i++)
      AT(summary->waits, wait_site, AT(locks, waiting, i)->site)->rival =
          AT(locks, waiting, i)->crew == one ? other : one;
  }
}

static int longest_first(const void *left, const void *right) {
  return ORDER(((const struct wait_site *)right)->time_ns,
               ((const struct wait_site *)left)->time_ns);
}

static void keep_longest(struct thread_summary *summary) {
  g_array_sort(summary->waits, longest_first);
  guint kept = 0;
  for (guint i = 0; i < summary->waits->len && kept < MOST_WAIT_SITES; i++) {
    struct wait_site site = *AT(summary->waits, wait_site, i);
    if (site.time_ns >= SMALLEST_WAIT * crew_life_ns(AT(summary->crews, crew, site.crew)))
      *AT(summary->waits, wait_site, kept++) = site;
  }
  g_array_set_size(summary->waits, kept);
}

struct thread_summary thread_summary_of(const struct contexts *contexts) {
  struct thread_summary summary = {g_array_new(FALSE, TRUE, sizeof(struct crew)),
                                   g_array_new(FALSE, FALSE, sizeof(struct wait_site))};
  g_array_set_size(summary.crews, contexts->crew_count);
  for (guint i = 0; i < contexts->kinds->len; i++) {
    const struct pooled_kind *kind = AT(contexts->kinds, pooled_kind, i);
    struct crew *crew = AT(summary.crews, crew, kind->crew);
    if (!crew->name) crew->name = crew_name(contexts, kind->crew);
    if (!*crew->name) crew->name = kind->name; /* it only waited */
    crew->running_ns += kind->running_ns;
    crew->asleep_ns += kind->asleep_ns;
    crew->waited_ns += kind->waited_ns;
  }
  g_autoptr(GHashTable) known = names_new();
  g_autoptr(GArray) locks = g_array_new(FALSE, FALSE, sizeof(struct waiting));
  for (guint i = 0; i < contexts->runs->len && summary.crews->len; i++) {
    count_threads(contexts, i, summary.crews);
    add_waits(contexts, i, summary.waits, known, locks);
  }
  find_rivals(&summary, locks);
  keep_longest(&summary);
  return summary;
}

void thread_summary_finish(struct thread_summary *summary) {
  g_array_unref(summary->crews);
  g_array_unref(summary->waits);
}
