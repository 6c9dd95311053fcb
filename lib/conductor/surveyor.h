/* Measures possible points for `causal points`, in slices of time. Sampled functions take turns in
 * the debug registers; wrapped calls and marked points are counted throughout. */
#pragma once

#include "conductor/named_points.h"
#include "conductor/point_watch.h"

struct surveyor;

/* NULL unless this run is a survey. */
struct surveyor *surveyor_new(struct named_points *named, const struct point_watch *points);
void surveyor_free(struct surveyor *surveyor);

/* Does whatever is due, and returns when to call it again. */
instant_ns surveyor_tick(struct surveyor *surveyor, instant_ns now);

/* Writes what has been measured. */
void surveyor_conclude(struct surveyor *surveyor);
