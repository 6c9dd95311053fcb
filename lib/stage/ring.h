/* Samples on their way to the conductor. Writers never wait: they overwrite what it has not read,
 * and it counts the loss. */
#pragma once

#include "stage/selection.h"

enum { STAGE_SAMPLE_FRAMES = 120, STAGE_RING_SLOTS = 1 << 15, THREAD_NAME_BYTES = 16 };

enum stage_state { STATE_USER, STATE_KERNEL, STATE_WAIT, STATE_SLEEP };

/* What the thread did since its last sample. */
enum sample_flag {
  FLAG_SPINNING = 1 << 0,
  FLAG_UNSEEN_WAITS = 1 << 1,
  FLAG_PACED = 1 << 2,
  FLAG_OUTSIDE = 1 << 3,
  FLAG_IO_URING = 1 << 4,
  FLAG_CONTENTION = 1 << 5,
  FLAG_KINDS = 6,
  FLAG_WOKE = 1 << 6,    /* it made a call that can end another thread's wait */
  FLAG_IDLE = 1 << 7,    /* it was on the CPU, but inside a wait that we know of */
  FLAG_AWAITED = 1 << 8, /* another thread waits for it to end */
};

struct stage_sample_head {
  duration_ns weight_ns;
  uint64_t object;
  struct segment_key segment;
  int32_t pid, tid;
  uint32_t step;
  uint32_t turn;         /* how many of the thread's segments have been sampled, and have ended */
  uint32_t last_outcome; /* of the last of those, if no sample has told of it yet */
  uint8_t state, part;
  uint16_t flags;
  char thread_name[THREAD_NAME_BYTES];
};

struct stage_sample {
  struct stage_sample_head head;
  uint16_t depth;        /* innermost first */
  uint16_t kernel_depth; /* how many of the first frames are plain kernel addresses */
  code_address frames[STAGE_SAMPLE_FRAMES];
};

struct stage_slot {
  _Atomic uint64_t position; /* its place in the stream plus one; 0 while it is written */
  struct stage_sample sample;
};

struct stage_ring {
  alignas(CACHE_LINE) _Atomic uint32_t warming; /* during --delay, samples and flows are dropped */
  alignas(CACHE_LINE) _Atomic uint64_t written;
  alignas(CACHE_LINE) struct stage_slot slots[STAGE_RING_SLOTS];
};
