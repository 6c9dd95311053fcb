/* Tells of targets in which no sample fell, and what may have been meant. */
#pragma once

#include "whatif/view.h"

/* Warns of those targets, or complains if there are no others. Returns whether there are. */
bool warn_of_unsampled(struct whatif_view *view, const struct contexts *contexts);
