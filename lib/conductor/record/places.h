/* From addresses to the run's frames. */
#pragma once

#include "conductor/languages/languages.h"
#include "conductor/record/file_names.h"
#include "conductor/record/kernel_places.h"
#include "conductor/record/targets.h"

struct places {
  struct binaries *binaries;
  struct run *run;
  struct sources *sources;
  struct targets *targets;
  struct kernel_places *kernel;
  struct languages *languages;
  struct file_names *file_names;
  GPtrArray *all;               /* of struct code_place *, but for the kernel's */
  GHashTable *by_address;       /* to struct code_place * */
  GHashTable *being_read;       /* addresses */
  struct reading_batch *unread; /* those of them that the reader has not been given; or NULL */
  GHashTable *lineless_frames;  /* indexes of frames in scope to which the compiler gave no line */
  uint32_t generation;          /* rises when some addresses have got new places */
  atomic_bool closing;
};

struct places *places_new(struct binaries *binaries);
void places_free(struct places *places);

/* Whether places_find would not have to wait. If it would, places_start_reading must follow. */
bool places_prepare(struct places *places, code_address address);

/* Reads, in the background, the addresses that were prepared. */
void places_start_reading(struct places *places);

/* Lives as long as `places`. Addresses beyond a limit share one place with no name. */
const struct code_place *places_find(struct places *places, code_address address);

/* Says what an address means that no ELF file describes, such as an interpreter's or a JIT's. Its
 * module number is from FIRST_DESCRIBED_MODULE up, and from now on places_find gives this place.
 * `module` is a name such as "[python]". `frames` are innermost first, at least one, and are
 * copied. The source scope applies to them, unless the code is a library's: that is in scope only
 * where --source-scope or --fixed-line names it. An address keeps its first meaning. */
const struct code_place *places_describe(struct places *places, code_address address,
                                         const char *module, const struct source_frame *frames,
                                         size_t count, bool is_library);

/* Whether the address has a place already. */
bool places_know(const struct places *places, code_address address);

bool places_are_full(const struct places *places);

/* Lets addresses be read again in a debug file that came late. */
void places_forget_replaced(struct places *places);
