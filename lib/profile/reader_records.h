/* Adds what one record says to its run. An error is a phrase that says what is wrong with it. */
#pragma once

#include "profile/schema.h"

bool record_read_header(struct run *run, const json_t *record, GError **error);

enum { RECORD_UNKNOWN = 1 };

/* Any other record. For one that a later version may have added, the error's code is
 * RECORD_UNKNOWN. */
bool record_read(struct run *run, const char *type, const json_t *record, GError **error);
