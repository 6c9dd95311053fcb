/* Lists a thread's Python frames. Safe in a signal handler. */
#pragma once

#include "runtime/languages/python/objects.h"

struct python_frame {
  code_address frame;
  uintptr_t anchor; /* an address in the C frame of the evaluation loop that runs it, or 0 */
};

/* Innermost first. In a deep stack, frames that repeat are left out, and then the outermost;
 * `is_cut` says so. */
size_t python_list_frames(const struct python *python, uintptr_t thread_state,
                          struct python_frame *frames, size_t capacity, bool *is_cut);
