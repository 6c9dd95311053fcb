/* Makes an export smaller, without changing its total. */
#pragma once

#include "formats/export.h"

/* Gives the cost of each subtree below `fraction` of the total time to its topmost node. The nodes
 * under that one stay in the tree's array, unlinked and without cost. */
void threshold_apply(struct export *export, double fraction);
