#include "conductor/machine/outer_filters.h"

#include "common/sandbox.h"

#include <glib.h>
#include <sys/syscall.h>

/* Those that the conductor has not made, and lived through, by now. */
static const int32_t calls[] = {
    SYS_perf_event_open, SYS_process_vm_readv, SYS_timer_create, SYS_timer_settime,
    SYS_timer_delete, SYS_sigaltstack, SYS_getrusage, SYS_flock, SYS_madvise, SYS_membarrier,
    SYS_mremap, SYS_mlock2, SYS_munlock, SYS_sched_yield, SYS_clock_getres, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_rt_tgsigqueueinfo, SYS_sched_getscheduler, SYS_pwrite64, SYS_socket,
    SYS_bind, SYS_connect, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
    SYS_sendto, SYS_recvmsg, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_readlinkat, SYS_faccessat,
    /* libunwind's */
    SYS_mincore, SYS_msync, SYS_pipe2};
G_STATIC_ASSERT(G_N_ELEMENTS(calls) <= STAGE_FATAL_CALLS);

struct stage_outer_filters outer_filters_probe(void) {
  struct stage_outer_filters outer = {.count = sandbox_filters()};
  if (sandbox_allows_all(calls, G_N_ELEMENTS(calls))) return outer;
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
    if (!sandbox_allows(calls[i])) outer.fatal_calls[outer.fatal_count++] = calls[i];
  return outer;
}
