/* Tells from its mappings whether a process is in a run. */
#pragma once

#include "common/mappings.h"

/* Whether it maps the stage with that inode, or any stage if that is 0. `mappings` may be NULL. */
bool mappings_have_stage(const GArray *mappings, uint64_t inode);
