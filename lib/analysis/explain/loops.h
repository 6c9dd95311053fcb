/* Finds the loop that a line of source is in, by keywords and indentation, whatever the language.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct line_span {
  uint32_t first, last;
};

/* A longer loop is more than one piece of work. */
enum { LONGEST_LOOP = 80 };

/* The innermost loop that `line` opens or is in. `text` holds char *, line N at N - 1. */
bool loop_around(const GPtrArray *text, uint32_t line, struct line_span *loop);
