/* Adds what one record says to its run. An error is a phrase that says what is wrong with it. */
#pragma once

#include "profile/schema.h"

bool record_read_header(struct run *run, const json_t *record, GError **error);

/* Any other record. One of a type that a later version added is ignored. */
bool record_read(struct run *run, const char *type, const json_t *record, GError **error);
