/* sandboxed ACTION CALL[,CALL...] COMMAND...: runs a command under a filter that answers those
 * calls with ACTION: kill, kill-thread, trap or fail. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name)                                                                                 \
  { #name, SYS_##name }
static const struct word {
  const char *name;
  unsigned value;
} words[] = {{"kill", SECCOMP_RET_KILL_PROCESS},
             {"kill-thread", SECCOMP_RET_KILL_THREAD},
             {"trap", SECCOMP_RET_TRAP},
             {"fail", SECCOMP_RET_ERRNO | EPERM},
             CALL(perf_event_open),
             CALL(process_vm_readv),
             CALL(pidfd_open),
             CALL(timer_create),
             CALL(sigaltstack),
             CALL(getrusage),
             CALL(flock),
             CALL(rt_sigreturn),
             CALL(prctl),
             CALL(mincore),
             CALL(readlinkat),
             CALL(acct)};

static unsigned value_of(const char *name) {
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (!strcmp(words[i].name, name)) return words[i].value;
  fprintf(stderr, "sandboxed: what is %s?\n", name);
  _exit(1);
}

int main(int argc, char **argv) {
  if (argc < 4) return 1;
  struct sock_filter steps[64] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
  struct sock_fprog filter = {1, steps};
  for (char *call = strtok(argv[2], ","); call; call = strtok(NULL, ",")) {
    steps[filter.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, value_of(call), 0, 1);
    steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, value_of(argv[1]));
  }
  steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
    execvp(argv[3], argv + 3);
  perror("sandboxed");
  return 1;
}
