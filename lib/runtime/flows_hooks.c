/* The flow hooks of <causal.h>: each takes a mark, and does its work at that moment. */
#include "runtime/flows.h"
#include "runtime/marks.h"

uint64_t flow_begin(const char *name) {
  struct mark now;
  return mark_take(&now, __builtin_return_address(0)) ? flow_begin_at(&now, name) : 0;
}

void flow_step(uint64_t token, const char *name) {
  struct mark now;
  if (mark_take(&now, __builtin_return_address(0))) flow_step_at(&now, token, name);
}

void flow_suspend(uint64_t token) {
  struct mark now;
  if (mark_take(&now, __builtin_return_address(0))) flow_suspend_at(&now, token);
}

void flow_end(uint64_t token) {
  struct mark now;
  if (mark_take(&now, __builtin_return_address(0))) flow_end_at(&now, token);
}
