/* A server whose client is not profiled, because it starts with an empty environment. */
#include "truth.h"
#include <sys/socket.h>

static void *background(void *unused) {
  for (;;) {
    WORK(decoy, 1000);
  }
  return unused;
}

static int client(void) {
  char byte = 0;
  do {
    WORK(think, 1500);
  } while (write(STDIN_FILENO, &byte, 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1);
  return 0;
}

int main(int argc, char **argv) {
  if (argc > 1) return client();
  int ends[2];
  MUST(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
  if (!fork()) {
    dup2(ends[1], STDIN_FILENO);
    MUST(!execve(argv[0], (char *[]){argv[0], "client", NULL}, (char *[]){NULL}));
  }
  truth_begin();
  spawn(background, 0);
  for (char byte;;) {
    MUST(read(ends[0], &byte, 1) == 1);
    WORK(serve, 1000);
    MUST(write(ends[0], &byte, 1) == 1);
    truth_item();
  }
}
