/* Errors are for people: the message names the cause and, after a newline, the cure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` and gives false, for `return FAIL(error, ...)`. */
#define FAIL(error, ...)                                                                           \
  (g_set_error(error, g_quark_from_static_string("causal"), 0, __VA_ARGS__), false)
