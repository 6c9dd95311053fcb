/* A new process per item, which the parent outruns and then waits for. argv[1] is exec or spawn. */
#include "cores.h"
#include <spawn.h>
#include <sys/wait.h>

static pid_t start_child(const char *how, char *program) {
  char *words[] = {program, "child", NULL};
  pid_t child;
  if (!strcmp(how, "spawn")) {
    MUST(!posix_spawn(&child, program, NULL, NULL, words, environ));
    return child;
  }
  MUST((child = fork()) >= 0);
  if (!child) MUST(!execv(program, words));
  return child;
}

int main(int argc, char **argv) {
  const char *how = truth_argument(argc, argv, "exec");
  if (!strcmp(how, "child")) {
    WORK(child, 16000);
    return 0;
  }
  /* The kernel may otherwise start the child on its parent's core, and leave it there. */
  keep_to_core(0, 0);
  truth_begin();
  for (;;) {
    pid_t child = start_child(how, argv[0]);
    keep_to_core(child, 1);
    WORK(parent, 4000);
    MUST(waitpid(child, NULL, 0) == child);
    truth_item();
  }
}
