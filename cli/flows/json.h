/* A flow report as JSON. */
#pragma once

#include "analysis/flows/chains.h"

#include <jansson.h>

/* The array of flows, each with at most `slowest` of its slowest. */
json_t *flows_json(const struct flow_report *report, unsigned slowest);
