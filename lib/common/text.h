/* Text that came from a program or a file, made safe to show. */
#pragma once

#include <glib.h>

/* A new string in which control characters, direction overrides and bytes that are not UTF-8 are
 * spelt as escapes, so that it cannot steer a terminal. */
char *text_printable(const char *text);

/* Prints "causal: " and the message on standard error, further lines indented, made printable. */
void text_complain(const char *message);
