/* The slowest flows as Chrome trace events, which Perfetto opens. */
#pragma once

#include "profile/profile.h"

#include <stdio.h>

/* `runs` holds struct run *. Fails, having written nothing, if no flow in them ended. */
bool trace_write(const GPtrArray *runs, FILE *out, GError **error);
