/* The perf event that the runtime samples with, and that the conductor tries out first. */
#pragma once

#include "common/units.h"

#include <linux/perf_event.h>
#include <stdbool.h>

#define STAGE_PERF_MARK UINT64_C(0x63617573616c)
enum { STAGE_KERNEL_FRAMES = 24 };

static inline struct perf_event_attr stage_perf_attributes(duration_ns period_ns, bool kernel) {
  return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                  .type = PERF_TYPE_SOFTWARE,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = (uint64_t)period_ns,
                                  .sample_type = kernel ? PERF_SAMPLE_CALLCHAIN : 0,
                                  .sample_max_stack = kernel ? STAGE_KERNEL_FRAMES : 0,
                                  .exclude_kernel = !kernel,
                                  .exclude_hv = 1,
                                  .exclude_callchain_user = 1,
                                  .remove_on_exec = 1,
                                  .sigtrap = 1,
                                  .sig_data = STAGE_PERF_MARK};
}
