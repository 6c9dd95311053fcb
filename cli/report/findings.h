/* The few lines with which `causal run` ends. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Prints the top findings for the latest build in the profile or, if there are none, the reasons
 * and the hottest lines. Prints nothing if the path is not a regular file, such as /dev/null.
 * `said` (of char *) holds warnings that the user has seen already, which are left out. */
void report_print_findings(FILE *stream, const char *profile_path, GPtrArray *said);
