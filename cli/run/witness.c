#include "run/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 1 };

static _Noreturn void testify(int socket) {
  /* Under our name, `pkill causal` would look like a signal to the group. */
  prctl(PR_SET_NAME, "signal-witness");
  memset(program_invocation_name, 0, strlen(program_invocation_name));
  dup2(socket, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  for (int number = 0; read(STDIN_FILENO, &number, sizeof number) == sizeof number;) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    bool got = sigtimedwait(&only, NULL, &(struct timespec){0}) == number;
    if (write(STDIN_FILENO, &got, sizeof got) < 0) break;
  }
  _exit(0);
}

struct witness witness_start(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) return (struct witness){0};
  pid_t pid = fork();
  if (!pid) testify(ends[1]);
  close(ends[1]);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS},
             sizeof(struct timeval));
  if (pid > 0) return (struct witness){pid, ends[0]};
  close(ends[0]);
  return (struct witness){0};
}

void witness_finish(struct witness *witness) {
  if (!witness->pid) return;
  close(witness->socket);
  kill(witness->pid, SIGKILL);
  waitpid(witness->pid, NULL, 0);
  witness->pid = 0;
}

/* The kernel goes through a group from its newest member, so the witness has the signal by now. */
bool witness_got(struct witness *witness, int number) {
  if (!witness->pid) return false;
  bool got = false;
  ssize_t size = send(witness->socket, &number, sizeof number, MSG_NOSIGNAL);
  if (size > 0) do
      size = recv(witness->socket, &got, sizeof got, 0);
    while (size < 0 && errno == EINTR);
  if (size <= 0) witness_finish(witness);
  return got;
}
