/* Reads the profiles of Coz: tab-separated, with old or new record names, or JSON lines. */
#pragma once

#include "formats/foreign.h"

bool coz_recognises(const char *line);

/* Makes one run of the remaining lines. */
bool coz_read(struct foreign_file *file, GError **error);
