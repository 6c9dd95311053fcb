/* The most recent samples, from which the rates for the code under test are worked out. */
#pragma once

#include "profile/profile.h"
#include "stage/selection.h"

enum { HISTORY_SAMPLES = 8192, HISTORY_ENDINGS = 2 * HISTORY_SAMPLES };

struct past_sample {
  uint32_t stack; /* in the run; NO_INDEX if the thread only waited on the CPU */
  struct segment_key segment;
  uint32_t part;
  float weight_ns;
  uint32_t turn; /* from history_turn: one thread's one pass through the segment */
  int32_t tid;
  bool woke; /* it may have ended another thread's wait since its last sample */
};

/* A thread's next sample tells of it. Samples with new addresses are held back, so the two may come
 * in either order. */
struct ending {
  uint32_t turn, outcome;
};

struct history {
  uint64_t count; /* ever added */
  struct past_sample samples[HISTORY_SAMPLES];
  struct ending endings[HISTORY_ENDINGS];
};

static inline void history_add(struct history *history, struct past_sample sample) {
  history->samples[history->count++ % HISTORY_SAMPLES] = sample;
}

/* `age` 0 is the newest. */
static inline const struct past_sample *history_at(const struct history *history, uint32_t age) {
  return &history->samples[(history->count - 1 - age) % HISTORY_SAMPLES];
}

static inline uint32_t history_length(const struct history *history) {
  return (uint32_t)MIN(history->count, HISTORY_SAMPLES);
}

static inline uint32_t history_turn(int32_t tid, uint32_t turn) {
  return (uint32_t)stage_mix((uint64_t)tid << 32 | turn);
}

static inline void history_end_segment(struct history *history, uint32_t turn, uint32_t outcome) {
  history->endings[turn % HISTORY_ENDINGS] = (struct ending){turn, outcome};
}

/* How the sample's segment ended; 0 if that has not been told, or is forgotten. */
static inline uint32_t history_outcome(const struct history *history,
                                       const struct past_sample *sample) {
  const struct ending *ending = &history->endings[sample->turn % HISTORY_ENDINGS];
  return ending->turn == sample->turn ? ending->outcome : 0;
}
