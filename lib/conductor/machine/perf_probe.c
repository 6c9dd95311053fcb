#include "conductor/machine/perf_probe.h"

#include "analysis/statistics.h"
#include "common/kernel_version.h"
#include "common/sandbox.h"
#include "stage/perf.h"

#include <errno.h>
#include <unistd.h>

#define TRIAL_PERIOD (250 * MICROSECOND)
enum { TRIAL_PERIODS = 9 };

static bool try_event(struct perf_probe *probe, bool kernel) {
  struct perf_event_attr attributes = stage_perf_attributes(SECOND, kernel);
  attributes.disabled = 1;
  probe->descriptor = sandbox_open_event(&attributes, getpid());
  probe->failure = probe->descriptor < 0 ? errno : 0;
  return probe->descriptor >= 0;
}

/* The program cannot time the interrupt that starts a sample. In a virtual machine, that is most of
 * its cost. Returns the middle one of the gaps that it leaves in a loop. */
static duration_ns time_interrupt(bool kernel) {
  struct perf_event_attr attributes = stage_perf_attributes(TRIAL_PERIOD, kernel);
  attributes.sigtrap = attributes.remove_on_exec = 0;
  int descriptor = sandbox_open_event(&attributes, gettid());
  if (descriptor < 0) return 0;
  double gaps_ns[TRIAL_PERIODS] = {0};
  instant_ns began_ns = clock_now(), last_ns = began_ns;
  for (instant_ns now; (now = clock_now()) - began_ns < TRIAL_PERIODS * TRIAL_PERIOD;) {
    double *longest_ns = &gaps_ns[(now - began_ns) / TRIAL_PERIOD];
    *longest_ns = MAX(*longest_ns, (double)(now - last_ns));
    last_ns = now;
  }
  close(descriptor);
  return ns_min((duration_ns)quantile_of(gaps_ns, TRIAL_PERIODS, 0.5), TRIAL_PERIOD);
}

static void *find_sampler(void *argument) {
  struct perf_probe *probe = argument;
  enum stage_sampler sampler = SAMPLER_TIMER;
  struct utsname kernel = kernel_name();
  if (kernel_samples_itself_safely(kernel.release) && try_event(probe, true))
    sampler = SAMPLER_PERF;
  else if (kernel_signals_safely(kernel.release) && try_event(probe, false))
    sampler = SAMPLER_PERF_USER;
  atomic_store(&probe->sampler_plus_one, (int)sampler + 1);
  if (sampler != SAMPLER_TIMER) probe->interrupt_ns = time_interrupt(sampler == SAMPLER_PERF);
  return NULL;
}

void perf_probe_start(struct perf_probe *probe) {
  probe->descriptor = -1;
  probe->thread = g_thread_try_new("probe", find_sampler, probe, NULL);
  if (!probe->thread) find_sampler(probe);
}

void perf_probe_wait(struct perf_probe *probe) {
  if (probe->thread) g_thread_join(g_steal_pointer(&probe->thread));
}

void perf_probe_finish(struct perf_probe *probe) {
  perf_probe_wait(probe);
  if (probe->sampler_plus_one && probe->descriptor >= 0) close(probe->descriptor);
}
