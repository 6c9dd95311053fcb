#include "runtime/marks.h"

#include "runtime/calls.h"

bool mark_take(struct mark *mark, const void *site) {
  struct thread *thread = thread_if_free();
  if (!thread) return false;
  instant_ns virtual_ns = 0;
  if (hot_sites_has(&thread->hot, site) && !timeline_switched(thread)) {
    virtual_ns = clock_now() - thread->ledger.settled_ns;
  } else {
    call_pass(thread, site);
    virtual_ns = timeline_virtual_now(thread);
  }
  const struct stage_experiment *experiment = &the_stage->experiment;
  uint32_t number = atomic_load_explicit(&experiment->number, memory_order_acquire);
  bool measuring = virtual_ns + thread->ledger.settled_ns >= LOAD(experiment->opens_ns);
  *mark = (struct mark){virtual_ns, measuring ? number : 0, &thread->flow, &the_stage->flows,
                        thread->ledger.core};
  return true;
}
