#include "attach/refusals.h"

#include "attach/hijack.h"
#include "attach/status.h"
#include "common/error.h"
#include "common/sandbox.h"
#include "run/mappings.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { YAMA_DESCENDANTS = 1, YAMA_NOBODY = 3 };

static bool refuse_missing(pid_t pid, GError **error) {
  return FAIL(error, "there is no process %d.\nFind the server's with `pgrep -o NAME`.", pid);
}

static bool refuse_unreadable(pid_t pid, const char *status, GError **error) {
  if (status_number(status, "Uid") != (long)getuid())
    return FAIL(error,
                "process %d belongs to another user.\nRun causal as that user, or with sudo.", pid);
  return FAIL(error,
              "the kernel hides process %d, because it has changed its user or privileges, or "
              "asked not to be dumped.\nRun causal with sudo, or with CAP_SYS_PTRACE.",
              pid);
}

static bool shares_namespace(pid_t pid, const char *kind) {
  g_autofree char *theirs = g_strdup_printf("/proc/%d/ns/%s", pid, kind);
  g_autofree char *ours = g_strdup_printf("/proc/self/ns/%s", kind);
  g_autofree char *their_name = g_file_read_link(theirs, NULL);
  g_autofree char *our_name = g_file_read_link(ours, NULL);
  return !their_name || !g_strcmp0(their_name, our_name);
}

bool check_reachable(pid_t pid, GError **error) {
  static const char *const kinds[] = {"net", "ipc", "pid", "time"};
  g_autofree char *status = status_read(pid);
  if (!*status) return refuse_missing(pid, error);
  if (status_number(status, "Tgid") != pid)
    return FAIL(error, "%d is a thread.\nAttach to its process, %ld.", pid,
                status_number(status, "Tgid"));
  g_autoptr(GArray) mappings = mappings_read(pid);
  if (!mappings) return refuse_unreadable(pid, status, error);
  if (!mappings->len)
    return FAIL(error,
                "process %d shows no memory: it or its first thread has ended, or it is the "
                "kernel's.\nStart the program under `causal run` instead.",
                pid);
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (!shares_namespace(pid, kinds[i]))
      return FAIL(error,
                  "process %d is in another %s namespace, as in a container.\nRun causal inside "
                  "it, for example with `nsenter -a -t %d`.",
                  pid, kinds[i], pid);
  return true;
}

bool is_confined(pid_t thread) {
  g_autofree char *status = status_read(thread);
  return status_number(status, "Seccomp") == SECCOMP_MODE_STRICT ||
         status_number(status, "Seccomp_filters") > (long)sandbox_filters();
}

bool check_injectable(pid_t pid, const char *library, GError **error) {
  g_autofree char *status = status_read(pid);
  g_autofree char *seen = g_strdup_printf("/proc/%d/root%s", pid, library);
  const char *cause = NULL;
  if (*status_field(status, "State") == 'T')
    return FAIL(error, "process %d is stopped.\nLet it go on with `kill -CONT %d`.", pid, pid);
  if (status_number(status, "TracerPid")) return refuse_ptrace(pid, EPERM, error);
  if (!HIJACK_IS_POSSIBLE)
    cause = "that is only done on x86-64";
  else if (!sandbox_allows(SYS_ptrace))
    cause = "a seccomp filter forbids ptrace here";
  else if (is_confined(pid))
    cause = "it has a seccomp filter, which might kill it for that";
  else if (g_str_has_prefix(status_field(status, "x86_Thread_features"), "shstk"))
    cause = "it has a shadow stack, which would kill it for that";
  else if (access(seen, F_OK) < 0 && errno == ENOENT)
    cause = "the library is not in the file system that it sees";
  return !cause || FAIL(error, "libcausal.so cannot be loaded into process %d: %s.\n" CURE_DORMANT,
                        pid, cause);
}

static long yama_scope(void) {
  g_autofree char *text = NULL;
  return g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL)
             ? strtol(text, NULL, 10)
             : 0;
}

bool refuse_ptrace(pid_t pid, int failure, GError **error) {
  g_autofree char *status = status_read(pid);
  long scope = yama_scope();
  if (!*status || failure == ESRCH) return refuse_missing(pid, error);
  if (failure == ETIMEDOUT)
    return FAIL(error, "process %d is stuck in the kernel, and did not stop.\nTry again later.",
                pid);
  if (status_number(status, "TracerPid"))
    return FAIL(error, "process %d is being traced by process %ld.\nEnd that debugger first.", pid,
                status_number(status, "TracerPid"));
  if (scope >= YAMA_NOBODY)
    return FAIL(error,
                "ptrace is refused to all, since kernel.yama.ptrace_scope is 3.\n" CURE_DORMANT);
  if (scope >= YAMA_DESCENDANTS && geteuid() != 0)
    return FAIL(error,
                "ptrace is refused, since kernel.yama.ptrace_scope is %ld.\nRun causal with sudo, "
                "or `sudo sysctl kernel.yama.ptrace_scope=0`. " CURE_DORMANT,
                scope);
  return FAIL(error,
              "ptrace is refused for process %d (%s), by a seccomp filter or a security module.\n"
              "In a container, add the capability SYS_PTRACE. " CURE_DORMANT,
              pid, g_strerror(failure));
}
