/* A blocked signal reads back as blocked in new threads, children and new programs. */
#include "unchanged.h"
#include <spawn.h>

static char *self;

static void *report(void *number) {
  busy(3);
  return (void *)(long)is_blocked((int)(long)number);
}

static void exit_with_report(int number) { _exit((int)(long)report((void *)(long)number)); }

static void exec_report(int number) {
  char text[8];
  sprintf(text, "%d", number);
  execl(self, self, text, NULL);
}

static void exec_unprofiled_report(int number) {
  clearenv();
  exec_report(number);
}

static int spawn_report(int number) {
  char text[8];
  pid_t child = 0;
  sprintf(text, "%d", number);
  CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, text, NULL}, environ) == 0);
  return reap(child);
}

static long report_from_thread_with_mask(int number, int blocked) {
  pthread_attr_t attributes;
  pthread_t thread;
  sigset_t mask = only(blocked ? number : SIGUSR2);
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &mask);
  CHECK(pthread_create(&thread, &attributes, report, (void *)(long)number) == 0);
  pthread_attr_destroy(&attributes);
  return (long)join(thread);
}

static void inherit(int number) {
  for (int blocked = 1; blocked >= 0; blocked--) {
    change_mask(blocked ? SIG_BLOCK : SIG_UNBLOCK, number);
    CHECK((long)join(spawn(report, number)) == blocked);
    CHECK(report_from_thread_with_mask(number, !blocked) == !blocked);
    CHECK(in_child(exit_with_report, number) == blocked);
    CHECK(in_child(exec_report, number) == blocked);
    CHECK(in_child(exec_unprofiled_report, number) == blocked);
    CHECK(spawn_report(number) == blocked);
    CHECK(is_blocked(number) == blocked);
  }
}

int main(int argc, char **argv) {
  if (argc > 1) exit_with_report((int)strtol(argv[1], NULL, 10));
  self = argv[0];
  busy(20);
  with_each_signal(inherit);
  return ok();
}
