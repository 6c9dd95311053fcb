/* Regroups samples by the flow and the step that they fell in. */
#pragma once

#include "profile/profile.h"

/* Gives the stack of each sample two more outermost frames, named after its flow and its step, or
 * the one frame "[no flow]". */
void run_root_stacks_in_flows(struct run *run);
