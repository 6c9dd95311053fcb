#include "conductor/experiment/rates.h"

#include "analysis/statistics.h"

/* Older samples of a part are left out, so that rates follow the program's phases. */
enum { RECENT_SAMPLES = 512, FEWEST_OWN_SAMPLES = 8, PARTS = PART_ANY };
/* A thread gets rates of its own only if it differs from the others by this many standard errors.
 * Threads that share rates earn alike, and so need not pause for each other. */
#define DIFFERENT 3.5
/* Any code makes the segments that it runs in a little longer. That is not a job of its own. */
#define LEAST_TOLD 0.4

struct tally {
  double selected_ns, total_ns;
  uint32_t samples;
};

struct segment_tally {
  struct segment_key key;
  struct tally parts[PARTS];
  GHashTable *outcomes; /* to struct tally *, of all the ages together; or NULL */
};

static void free_tally(void *data) {
  struct segment_tally *tally = data;
  if (tally->outcomes) g_hash_table_unref(tally->outcomes);
  g_free(tally);
}

void rate_table_init(struct rate_table *table) {
  table->slots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

void rate_table_finish(struct rate_table *table) { g_array_unref(table->slots); }

static struct segment_tally *tally_for(GHashTable *tallies, uint32_t id, struct segment_key key) {
  struct segment_tally *tally = g_hash_table_lookup(tallies, GUINT_TO_POINTER(id));
  if (tally) return tally;
  tally = g_new0(struct segment_tally, 1);
  tally->key = key;
  g_hash_table_insert(tallies, GUINT_TO_POINTER(id), tally);
  return tally;
}

static void add_to(struct tally *sum, const struct tally *more, int sign) {
  sum->selected_ns += sign * more->selected_ns;
  sum->total_ns += sign * more->total_ns;
  sum->samples += (uint32_t)sign * more->samples;
}

static void count_outcome(struct segment_tally *segment, uint32_t outcome,
                          const struct tally *one) {
  if (!segment->outcomes) segment->outcomes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  struct tally *tally = g_hash_table_lookup(segment->outcomes, GUINT_TO_POINTER(outcome));
  if (!tally)
    g_hash_table_insert(segment->outcomes, GUINT_TO_POINTER(outcome),
                        tally = g_new0(struct tally, 1));
  add_to(tally, one, 1);
}

static void count_samples(const struct history *history, const float *shares, GHashTable *general,
                          GHashTable *specific) {
  for (uint32_t age = 0; age < history_length(history); age++) {
    const struct past_sample *sample = history_at(history, age);
    if (sample->part < PARTS && shares[age] > 0)
      tally_for(general, sample->segment.general, sample->segment);
  }
  for (uint32_t age = 0; age < history_length(history) && g_hash_table_size(general); age++) {
    const struct past_sample *sample = history_at(history, age);
    if (sample->part >= PARTS) continue;
    struct segment_tally *shared =
        g_hash_table_lookup(general, GUINT_TO_POINTER(sample->segment.general));
    if (!shared || shared->parts[sample->part].samples >= RECENT_SAMPLES) continue;
    struct tally one = {shares[age] * sample->weight_ns, sample->weight_ns, 1};
    uint32_t outcome = history_outcome(history, sample);
    if (outcome && sample->part < PART_AGES) count_outcome(shared, outcome, &one);
    add_to(&shared->parts[sample->part], &one, 1);
    add_to(&tally_for(specific, sample->segment.specific, sample->segment)->parts[sample->part],
           &one, 1);
  }
}

static double share_of(const struct tally *tally) {
  return tally->samples && tally->total_ns > 0 ? CLAMP(tally->selected_ns / tally->total_ns, 0, 1)
                                               : 0;
}

static bool differs(const struct segment_tally *own, const struct segment_tally *all) {
  for (int part = 0; part < PARTS; part++) {
    const struct tally *mine = &own->parts[part], *pooled = &all->parts[part];
    if (mine->samples < FEWEST_OWN_SAMPLES || mine->samples == pooled->samples) continue;
    double share = share_of(pooled);
    double variance = share * (1 - share) * (1.0 / mine->samples - 1.0 / pooled->samples);
    if (fabs(share_of(mine) - share) > DIFFERENT * sqrt(variance)) return true;
  }
  return false;
}

/* How far a segment's outcome says whether it ran the selected code: from 0, where the outcomes
 * differ only by chance, to 1, where each is all or nothing. */
static double told_by_outcome(const struct segment_tally *segment) {
  if (!segment->outcomes) return 0;
  struct tally all = {0}, *tally = NULL;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, segment->outcomes);
       g_hash_table_iter_next(&iterator, NULL, (void **)&tally);)
    add_to(&all, tally, 1);
  double share = share_of(&all), freedom = g_hash_table_size(segment->outcomes) - 1.0, squares = 0;
  if (share <= 0 || share >= 1) return 0;
  for (g_hash_table_iter_init(&iterator, segment->outcomes);
       g_hash_table_iter_next(&iterator, NULL, (void **)&tally);)
    squares += tally->samples * square(share_of(tally) - share) / (share * (1 - share));
  if (squares <= freedom + DIFFERENT * sqrt(2 * freedom)) return 0;
  double told = sqrt(MIN((squares - freedom) / all.samples, 1));
  return told > LEAST_TOLD ? told : 0;
}

struct publication {
  struct rate_table *table;
  _Atomic uint64_t *shared;
};

static void put(struct publication *out, uint32_t key, uint32_t part, double share) {
  uint64_t tag = rate_tag(key, part);
  for (uint32_t probe = 0; probe < STAGE_PROBES; probe++) {
    uint32_t slot = (uint32_t)((stage_mix(tag >> RATE_BITS) + probe) % STAGE_RATES);
    if (LOAD(out->shared[slot])) continue;
    STORE(out->shared[slot], tag | (uint64_t)lround(share * RATE_ONE));
    g_array_append_val(out->table->slots, slot);
    return;
  }
}

/* An age that no sample has met yet is taken to be like the rest of its segment. */
static double put_segment(struct publication *out, uint32_t key, const struct segment_tally *tally,
                          double lean) {
  struct tally running = {0};
  for (int part = 0; part < PART_AGES; part++) add_to(&running, &tally->parts[part], 1);
  for (uint32_t part = 0; part < PARTS; part++) {
    bool unmet = part < PART_AGES && !tally->parts[part].samples;
    double share = share_of(unmet ? &running : &tally->parts[part]);
    if (part < PART_AGES) share += lean * sqrt(share * (1 - share));
    put(out, key, part, CLAMP(share, 0, 1));
  }
  return share_of(&running);
}

/* Credit that comes late may come after another thread has gone by, and a delay cannot be taken
 * back. So until its outcome is known, a segment leans to too much of the one, and too little of
 * the other. */
static void put_general(struct publication *out, const struct segment_tally *segment, bool slows) {
  uint32_t key = segment->key.general;
  double told = told_by_outcome(segment);
  double usual = put_segment(out, key, segment, slows ? -told : told);
  put(out, key, PART_ANY, 1);
  if (told == 0) return;
  put(out, key, PART_OUTCOME, usual);
  GHashTableIter iterator;
  void *outcome = NULL;
  struct tally *tally = NULL;
  for (g_hash_table_iter_init(&iterator, segment->outcomes);
       g_hash_table_iter_next(&iterator, &outcome, (void **)&tally);)
    put(out, outcome_key(key, GPOINTER_TO_UINT(outcome)), PART_OUTCOME, share_of(tally));
}

void rate_table_publish(struct rate_table *table, const struct history *history,
                        const float *shares, bool slows, _Atomic uint64_t *shared) {
  g_autoptr(GHashTable) general = g_hash_table_new_full(NULL, NULL, NULL, free_tally);
  g_autoptr(GHashTable) specific = g_hash_table_new_full(NULL, NULL, NULL, free_tally);
  g_autoptr(GPtrArray) distinct = g_ptr_array_new();
  count_samples(history, shares, general, specific);
  GHashTableIter iterator;
  struct segment_tally *tally = NULL;
  for (g_hash_table_iter_init(&iterator, specific);
       g_hash_table_iter_next(&iterator, NULL, (void **)&tally);)
    if (differs(tally, g_hash_table_lookup(general, GUINT_TO_POINTER(tally->key.general))))
      g_ptr_array_add(distinct, tally);

  for (guint i = 0; i < table->slots->len; i++)
    STORE(shared[g_array_index(table->slots, uint32_t, i)], 0);
  g_array_set_size(table->slots, 0);
  struct publication out = {table, shared};
  for (guint i = 0; i < distinct->len; i++) {
    tally = distinct->pdata[i];
    put_segment(&out, tally->key.specific, tally, 0);
    struct segment_tally *rest = g_hash_table_lookup(general, GUINT_TO_POINTER(tally->key.general));
    /* Threads that come later have no rates of their own, so the pool is never left empty. */
    for (int part = 0; part < PARTS; part++)
      if (rest->parts[part].samples > tally->parts[part].samples)
        add_to(&rest->parts[part], &tally->parts[part], -1);
  }
  for (g_hash_table_iter_init(&iterator, general);
       g_hash_table_iter_next(&iterator, NULL, (void **)&tally);)
    put_general(&out, tally, slows);
}
