/* A program that forbids itself new descriptors, events and timers goes on, in new threads too. */
#include "unchanged.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static int forbid(unsigned call, unsigned outcome) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, outcome),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
}

static void work_in_threads(void) {
  pthread_t other = spawn(busy_thread, 40);
  busy(40);
  join(other);
}

int main(void) {
  busy(30);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      forbid(SYS_process_vm_readv, SECCOMP_RET_KILL_PROCESS) != 0)
    return SKIP;
  CHECK(forbid(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM) == 0);
  CHECK(forbid(SYS_openat, SECCOMP_RET_ERRNO | EPERM) == 0);
  work_in_threads();
  CHECK(forbid(SYS_timer_create, SECCOMP_RET_ERRNO | EPERM) == 0);
  work_in_threads();
  return ok();
}
