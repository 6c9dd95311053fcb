/* An ignored signal is dropped, and stays ignored in the programs that follow. */
#include "unchanged.h"
#include <spawn.h>

static char *self;
static char text[8];

static void exec_self(int keeps_environment) {
  execle(self, self, text, NULL, keeps_environment ? environ : (char *[]){NULL});
}

static void ignore(int number) {
  sprintf(text, "%d", number);
  signal(number, SIG_IGN);
  busy(15);
  CHECK(raise(number) == 0 && kill(getpid(), number) == 0);
  CHECK(in_child(exec_self, 1) == 7 && in_child(exec_self, 0) == 7);
  pid_t child = 0;
  CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, text, NULL}, environ) == 0);
  CHECK(reap(child) == 7);
  char command[4096];
  snprintf(command, sizeof command, "exec '%s' %d", self, number);
  CHECK(system(command) == W_EXITCODE(7, 0) && pclose(popen(command, "r")) == W_EXITCODE(7, 0));
  signal(number, SIG_DFL);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    busy(5);
    CHECK(action_of((int)strtol(argv[1], NULL, 10)).sa_handler == SIG_IGN &&
          raise((int)strtol(argv[1], NULL, 10)) == 0);
    return 7;
  }
  self = argv[0];
  with_each_signal(ignore);
  return ok();
}
