#include "runtime/private_files.h"

#include "runtime/system.h"

#include <linux/close_range.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdalign.h>
#include <sys/single_threaded.h>

struct errand {
  void (*function)(void *);
  void *argument;
};

static int run_errand(void *argument) {
  const struct errand *errand = argument;
  if (SYSTEM(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0) errand->function(errand->argument);
  return 0;
}

void with_private_files(void (*function)(void *), void *argument) {
  if (__libc_single_threaded) {
    function(argument);
    return;
  }
  alignas(16) char stack[4096];
  /* Not CLONE_VFORK: that wait cannot be stopped, so a SIGSTOP meanwhile would never complete. */
  _Atomic int helper = 0;
  clone(run_errand, stack + sizeof stack,
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
            CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_UNTRACED,
        &(struct errand){function, argument}, &helper, NULL, &helper);
  for (int running = helper; running; running = helper)
    SYSTEM(SYS_futex, &helper, FUTEX_WAIT, running, NULL);
}
