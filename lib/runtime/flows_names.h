/* Numbers for the names of flows and steps, the same in every process. Lock-free.
 * Names are told apart by their text, of which the first STAGE_FLOW_NAME_BYTES - 1 bytes count. */
#pragma once

#include "stage/flows.h"

enum { NO_NAME = STAGE_STEPS };

/* Each gives NO_NAME if there is no room for one more. */
uint32_t flow_number(struct stage_flows *flows, const char *name);
uint32_t flow_step_number(struct stage_flows *flows, uint32_t flow, const char *name);
