/* Reads CPython's objects without calling it. Safe in a signal handler: a sample may come while a
 * frame is half made, so no pointer is trusted. */
#pragma once

#include "runtime/languages/python/layout.h"
#include "stage/languages.h"

#include <stddef.h>

struct python {
  const struct python_layout *layout;
  uintptr_t code_type, string_type, bytes_type;
};

enum { READER_PAGES = 256 };

/* Good for one walk. Starts with all but `python` zeroed. */
struct reader {
  const struct python *python;
  uintptr_t pages[READER_PAGES]; /* known to be readable */
  uint32_t probes;               /* system calls, to find that out */
};

/* An unsigned field of 1, 4 or 8 bytes; 0 if it cannot be read. */
uint64_t reader_field(struct reader *reader, uintptr_t base, size_t offset, size_t size);

static inline uintptr_t reader_pointer(struct reader *reader, uintptr_t base, size_t offset) {
  return reader_field(reader, base, offset, sizeof(uintptr_t));
}

/* The function and line that an interpreter's frame is at, or 0 if it runs no code of a program. */
code_address objects_describe_frame(struct reader *reader, uintptr_t frame);
