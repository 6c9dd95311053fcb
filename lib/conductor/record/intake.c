#include "conductor/record/intake.h"

#include <stddef.h>

#define HEAVIEST_SAMPLE (3600 * SECOND)
/* Long enough for a few new addresses, so that most samples keep their turn. */
#define READING_PATIENCE (2 * MILLISECOND)
/* The ring holds a quarter of a second of samples from every core. */
#define GUARD_INTERVAL (40 * MILLISECOND)
/* For a writer that was preempted in the middle of a sample. */
#define WRITER_PATIENCE (200 * MILLISECOND)
enum { MOST_HELD_BYTES = 128 << 20, MOST_WRITERS_UNDER_WAY = 256 };

struct intake {
  struct stage *stage;
  uint32_t ring_slots;
  struct places *places;
  GThread *guard;
  GMutex lock; /* for all down to `arrived` */
  GCond stopping;
  bool stopped, emptied; /* the second: by the conductor, since the guard last looked */
  uint64_t read;         /* the ring's next position */
  uint64_t stuck_at;     /* a position, plus one, that was unfinished last time */
  instant_ns give_up_ns; /* on that */
  int64_t lost;
  GQueue arrived, held, ready; /* of struct stage_sample *, cut to their depth */
  atomic_size_t bytes;         /* in all three */
  uint64_t finished_jobs;      /* when `held` was last gone through */
  instant_ns recheck_ns;
};

static size_t size_of(const struct stage_sample *sample) {
  return offsetof(struct stage_sample, frames) + sample->depth * sizeof *sample->frames;
}

/* Copies before it checks, since the program can change the slot at any time. */
static bool copy_sample(const struct stage_slot *slot, uint64_t position,
                        struct stage_sample *copy) {
  memcpy(copy, &slot->sample, offsetof(struct stage_sample, frames));
  if (copy->depth > STAGE_SAMPLE_FRAMES || copy->kernel_depth > copy->depth ||
      copy->head.state > STATE_SLEEP || copy->head.weight_ns <= 0)
    return false;
  copy->head.weight_ns = ns_min(copy->head.weight_ns, HEAVIEST_SAMPLE);
  memcpy(copy->frames, slot->sample.frames, copy->depth * sizeof *copy->frames);
  atomic_thread_fence(memory_order_acquire);
  return LOAD(slot->position) == position + 1;
}

/* Its writer may be about to finish, or may have been killed. */
static bool waits_for_writer(struct intake *intake) {
  if (intake->stuck_at == intake->read + 1) return clock_now() < intake->give_up_ns;
  intake->stuck_at = intake->read + 1;
  intake->give_up_ns = clock_now() + WRITER_PATIENCE;
  return true;
}

static void empty_ring(struct intake *intake) {
  uint64_t written = atomic_load(&intake->stage->ring.written);
  if (written - intake->read > intake->ring_slots) {
    intake->lost += (int64_t)MIN(written - intake->read - intake->ring_slots, 1U << 24);
    intake->read = written - intake->ring_slots;
  }
  for (; intake->read != written; intake->read++) {
    const struct stage_slot *slot = &intake->stage->ring.slots[intake->read % intake->ring_slots];
    bool whole = atomic_load(&slot->position) == intake->read + 1;
    if (!whole && written - intake->read < MOST_WRITERS_UNDER_WAY && waits_for_writer(intake))
      return;
    struct stage_sample sample;
    if (whole && intake->bytes < MOST_HELD_BYTES && copy_sample(slot, intake->read, &sample)) {
      intake->bytes += size_of(&sample);
      g_queue_push_tail(&intake->arrived, g_memdup2(&sample, size_of(&sample)));
    } else {
      intake->lost++;
    }
  }
}

static void *guard_ring(void *argument) {
  struct intake *intake = argument;
  g_mutex_lock(&intake->lock);
  while (!intake->stopped) {
    intake->emptied = false;
    g_cond_wait_until(&intake->stopping, &intake->lock,
                      g_get_monotonic_time() + GUARD_INTERVAL / MICROSECOND);
    if (!intake->emptied) empty_ring(intake);
  }
  g_mutex_unlock(&intake->lock);
  return NULL;
}

struct intake *intake_new(struct stage *stage, uint32_t ring_slots, struct places *places) {
  struct intake *intake = g_new(struct intake, 1);
  *intake = (struct intake){stage, ring_slots, places};
  g_mutex_init(&intake->lock);
  g_cond_init(&intake->stopping);
  intake->guard = g_thread_try_new("causal-intake", guard_ring, intake, NULL);
  return intake;
}

void intake_free(struct intake *intake) {
  g_mutex_lock(&intake->lock);
  intake->stopped = true;
  g_cond_signal(&intake->stopping);
  g_mutex_unlock(&intake->lock);
  if (intake->guard) g_thread_join(intake->guard);
  g_queue_clear_full(&intake->arrived, g_free);
  g_queue_clear_full(&intake->held, g_free);
  g_queue_clear_full(&intake->ready, g_free);
  g_cond_clear(&intake->stopping);
  g_mutex_clear(&intake->lock);
  g_free(intake);
}

static GQueue take_arrived(struct intake *intake, bool everything) {
  g_mutex_lock(&intake->lock);
  if (everything) intake->give_up_ns = 0;
  empty_ring(intake);
  GQueue arrived = intake->arrived;
  g_queue_init(&intake->arrived);
  intake->places->run->totals.dropped_samples += intake->lost;
  intake->lost = 0;
  intake->emptied = true;
  g_mutex_unlock(&intake->lock);
  return arrived;
}

/* Empties `samples` into the ready and the held ones. */
static void sort_out(struct intake *intake, GQueue samples) {
  for (GList *link = NULL; (link = g_queue_pop_head_link(&samples));) {
    const struct stage_sample *sample = link->data;
    bool ready = true;
    for (uint32_t i = sample->kernel_depth; i < sample->depth; i++)
      ready &= places_prepare(intake->places, sample->frames[i]);
    g_queue_push_tail_link(ready ? &intake->ready : &intake->held, link);
  }
  places_start_reading(intake->places);
}

/* Returns whether anything had happened that could free some. A download's time can run out, too.
 */
static bool recheck_held(struct intake *intake) {
  uint64_t finished = background_finished(intake->places->binaries->background);
  if (finished == intake->finished_jobs && clock_now() < intake->recheck_ns) return false;
  intake->finished_jobs = finished;
  intake->recheck_ns = clock_now() + 100 * MILLISECOND;
  GQueue held = intake->held;
  g_queue_init(&intake->held);
  sort_out(intake, held);
  return true;
}

void intake_collect(struct intake *intake, bool everything) {
  struct background *background = intake->places->binaries->background;
  background_collect(background, everything ? INT64_MAX : 0);
  places_forget_replaced(intake->places);
  recheck_held(intake);
  sort_out(intake, take_arrived(intake, everything));
  instant_ns deadline = everything ? INT64_MAX : clock_now() + READING_PATIENCE;
  while (intake->held.length && clock_now() < deadline) {
    background_collect(background, deadline);
    if (recheck_held(intake)) continue;
    if (!everything) return;
    g_usleep(2000);
  }
}

bool intake_next(struct intake *intake, struct stage_sample *sample) {
  g_autofree struct stage_sample *next = g_queue_pop_head(&intake->ready);
  if (!next) return false;
  intake->bytes -= size_of(next);
  memcpy(sample, next, size_of(next));
  return true;
}

uint32_t intake_held(const struct intake *intake) { return intake->held.length; }
