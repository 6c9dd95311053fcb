/* The flow hooks of <causal.h>: each takes a mark, and does its work at that moment. */
#include "runtime/flows.h"
#include "runtime/marks.h"

static inline bool take_moment(struct flow_moment *now, const void *site) {
  struct mark mark;
  if (!mark_take(&mark, site)) return false;
  *now = (struct flow_moment){mark.flows, mark.flow, mark.virtual_ns, mark.window, mark.cpu};
  return true;
}

uint64_t flow_begin(const char *name) {
  struct flow_moment now;
  return take_moment(&now, __builtin_return_address(0)) ? flow_begin_at(&now, name) : 0;
}

void flow_step(uint64_t token, const char *name) {
  struct flow_moment now;
  if (take_moment(&now, __builtin_return_address(0))) flow_step_at(&now, token, name);
}

void flow_suspend(uint64_t token) {
  struct flow_moment now;
  if (take_moment(&now, __builtin_return_address(0))) flow_suspend_at(&now, token);
}

void flow_end(uint64_t token) {
  struct flow_moment now;
  if (take_moment(&now, __builtin_return_address(0))) flow_end_at(&now, token);
}
