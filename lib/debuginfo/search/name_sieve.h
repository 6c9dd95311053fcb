/* Rules out the units that have no entry of some name, from their bytes alone. That is many times
 * as fast as reading their entries. */
#pragma once

#include "debuginfo/binary.h"

struct name_sieve;

/* Also lets through `word<ARGUMENTS>` and `~word`. `word` must outlive it. */
struct name_sieve *name_sieve_new(struct debuginfo *info, const char *word);
void name_sieve_free(struct name_sieve *sieve);

bool name_sieve_passes(const struct name_sieve *sieve, struct unit *unit);
