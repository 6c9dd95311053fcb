#include "conductor/experiment/neighbours.h"

#include "analysis/predict/tuning.h"
#include "analysis/statistics.h"

/* The kernel counts idle time in ticks of 10 ms. */
#define SHORTEST_LOOK (30 * MILLISECOND)
/* A program that wants less than this beyond its cores is hardly held back. */
#define SLIGHT_DEMAND 0.1
enum { COUNTED_SAMPLES = 128, ASKED_THREADS = 8 };

struct demand demand_of(const struct history *history) {
  struct demand demand = {0};
  int32_t tids[COUNTED_SAMPLES];
  double counts[COUNTED_SAMPLES] = {0}, total = 0, squares = 0;
  uint32_t threads = 0;
  for (uint32_t age = 0; age < MIN(history_length(history), COUNTED_SAMPLES); age++) {
    const struct past_sample *sample = history_at(history, age);
    /* A sleeper that others wait for needs a core the moment that it wakes. */
    if (sample->part == PART_ASLEEP && !sample->woke) continue;
    uint32_t index = 0;
    while (index < threads && tids[index] != sample->tid) index++;
    if (index == threads) tids[threads++] = sample->tid;
    counts[index]++;
    total++;
  }
  for (uint32_t i = 0; i < threads; i++) squares += square(counts[i]);
  demand.threads = squares > 0 ? square(total) / squares : 0;
  cpu_set_t own;
  for (uint32_t i = 0; i < MIN(threads, ASKED_THREADS); i++)
    if (!sched_getaffinity(tids[i], sizeof own, &own))
      CPU_OR(&demand.allowed, &demand.allowed, &own);
  /* Short threads are gone by now. They were most likely allowed what we are. */
  if (!CPU_COUNT(&demand.allowed)) sched_getaffinity(0, sizeof own, &demand.allowed);
  return demand;
}

bool neighbours_squeeze(struct neighbour_watch *watch, const struct core_times *times,
                        const struct stage_ledger *ledger, const struct demand *demand,
                        instant_ns fresh_ns, instant_ns now) {
  if (now - watch->before_ns < SHORTEST_LOOK) return watch->squeezed;
  int allowed = CPU_COUNT(&demand->allowed), taken = 0;
  for (int core = 0; core < STAGE_CORES; core++) {
    if (!CPU_ISSET(core, &demand->allowed)) continue;
    /* A thread in a long system call is not seen, but its work is counted once it returns. */
    uint64_t worked_ns = 0;
    for (int kind = 0; kind < STAGE_KINDS; kind++)
      worked_ns += (uint64_t)LOAD(ledger->cores[core].worked_ns[kind]);
    bool is_used = LOAD(ledger->cores[core].seen_ns) >= fresh_ns ||
                   worked_ns - watch->worked_ns[core] > (uint64_t)(now - watch->before_ns) / 4;
    watch->worked_ns[core] = worked_ns;
    taken += !is_used && times->idle_ticks[core] &&
             times->idle_ticks[core] == watch->before.idle_ticks[core];
  }
  watch->before = *times;
  watch->before_ns = now;
  watch->squeezed =
      taken > LOAD_SHARE * allowed && allowed - taken < demand->threads - SLIGHT_DEMAND;
  return watch->squeezed;
}
