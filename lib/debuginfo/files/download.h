/* Debug files from the servers in DEBUGINFOD_URLS. Nothing else here uses the network. */
#pragma once

#include "common/units.h"

#include <glib.h>

/* The file's path in the client's cache, as a new string. Stops waiting at `deadline`,
 * which another thread may bring forward, and which may be NULL. The error is a clause. */
char *download_debug_file(const char *build_id, const _Atomic instant_ns *deadline, GError **error);
