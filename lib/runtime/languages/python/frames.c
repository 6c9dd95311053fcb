#include "runtime/languages/python/frames.h"

enum { DEEPEST_WALK = 4096, OWNED_BY_LOOP = 3 };
/* A half-made frame can lead round a circle of bad pointers. A walk that outlasted the sampling
 * period would be followed at once by another from the same instruction, for ever. */
enum { MOST_PROBES = 384 };

struct listing {
  struct python_frame *frames;
  size_t count, capacity;
  size_t anchored; /* the frames before this have their anchor */
};

static bool is_listed(const struct listing *listing, code_address frame) {
  for (size_t i = listing->count; i--;)
    if (listing->frames[i].frame == frame) return true;
  return false;
}

/* A recursion in a library must not crowd out the line that called it. */
static void add_frame(struct listing *listing, code_address frame) {
  if (!frame || (listing->count >= listing->capacity / 2 && is_listed(listing, frame))) return;
  listing->frames[listing->count++] = (struct python_frame){frame, 0};
}

static void anchor_frames(struct listing *listing, uintptr_t anchor) {
  while (listing->anchored < listing->count) listing->frames[listing->anchored++].anchor = anchor;
}

/* One run of the evaluation loop serves one frame in 3.10, and all up to a flagged one in 3.11.
 * Later versions end the run's frames with one of its own, which is on the C stack. */
size_t python_list_frames(const struct python *python, uintptr_t thread_state,
                          struct python_frame *frames, size_t capacity, bool *is_cut) {
  const struct python_layout *layout = python->layout;
  struct reader reader = {python};
  struct listing listing = {frames, 0, capacity};
  uintptr_t activation = layout->thread.activation
                             ? reader_pointer(&reader, thread_state, layout->thread.activation)
                             : 0;
  uintptr_t frame = layout->thread.frame
                        ? reader_pointer(&reader, thread_state, layout->thread.frame)
                        : reader_pointer(&reader, activation, layout->activation.frame);
  for (int depth = 0; frame && depth < DEEPEST_WALK && listing.count < capacity; depth++) {
    if (reader.probes > MOST_PROBES) break;
    uint64_t entry = layout->frame.entry ? reader_field(&reader, frame, layout->frame.entry, 1) : 1;
    if (layout->minor >= 12 && entry >= OWNED_BY_LOOP)
      anchor_frames(&listing, frame);
    else
      add_frame(&listing, objects_describe_frame(&reader, frame));
    if (layout->minor < 12 && entry) {
      anchor_frames(&listing, activation);
      activation = reader_pointer(&reader, activation, layout->activation.previous);
    }
    frame = reader_pointer(&reader, frame, layout->frame.previous);
  }
  *is_cut = frame;
  return listing.count;
}
