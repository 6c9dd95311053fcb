#include "runtime/points/work.h"

#include "runtime/points/points.h"

#define SHORTEST_WAIT MILLISECOND
#define LONGEST_CYCLE (100 * MILLISECOND)
/* A thread that works less of its cycle than one part in this many is only a timer. */
enum { IDLE_PARTS = 20, AWAITED_CYCLES = 3 };

void work_poll(const struct thread *thread) {
  if (thread->timeline.seen_ns >= LOAD(the_stage->cycle.awaited_until_ns))
    points_stamp_work(thread, 0);
}

void work_after_wait(struct thread *thread, const void *site) {
  struct timeline *timeline = &thread->timeline;
  struct stage_cycle *cycle = &the_stage->cycle;
  if (timeline->away_ns < SHORTEST_WAIT) return;
  instant_ns now = timeline->seen_ns;
  duration_ns length_ns = now - timeline->woke_ns;
  duration_ns worked_ns = timeline->anchor_cpu_ns - timeline->woke_cpu_ns;
  timeline->woke_ns = now;
  timeline->woke_cpu_ns = timeline->anchor_cpu_ns;
  uint64_t leader = stage_mix((uintptr_t)site) ^ (uint32_t)thread->tid;
  bool leads = leader == LOAD(cycle->leader);
  if (leads)
    length_ns = now - LOAD(cycle->began_ns);
  else if (now < LOAD(cycle->awaited_until_ns) || worked_ns < length_ns / IDLE_PARTS)
    return;
  STORE(cycle->leader, leader);
  STORE(cycle->began_ns, now);
  if (length_ns <= LONGEST_CYCLE)
    STORE(cycle->awaited_until_ns,
          ns_max(LOAD(cycle->awaited_until_ns), now + AWAITED_CYCLES * length_ns));
  uint64_t step = leads ? 1 : NEW_LEADER_CYCLES;
  points_stamp_work(thread, ADD(cycle->count, step) + step);
}
