// build: -D_FORTIFY_SOURCE=2
/* Fortified calls work, and still abort on an overflow. */
#include "unchanged.h"
#include <poll.h>
#include <sys/socket.h>

static int ends[2];
static volatile size_t one = 1, too_many = 100;

static void overflow(int call) {
  char byte[1];
  struct pollfd readable[1] = {{.fd = ends[0], .events = POLLIN}};
  close(2);
  if (call == 0) _exit((int)read(ends[0], byte, too_many));
  if (call == 1) _exit((int)recv(ends[0], byte, too_many, 0));
  _exit(poll(readable, too_many, 0));
}

int main(void) {
  char byte[1];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  struct pollfd readable[1] = {{.fd = ends[0], .events = POLLIN}};
  for (int i = 0; i < 500; i++) {
    work(150);
    CHECK(write(ends[1], "abc", 3) == 3);
    CHECK(poll(readable, one, -1) == 1 && ppoll(readable, one, NULL, NULL) == 1);
    CHECK(read(ends[0], byte, one) == 1 && byte[0] == 'a');
    CHECK(recv(ends[0], byte, one, 0) == 1 && byte[0] == 'b');
    CHECK(recvfrom(ends[0], byte, one, 0, NULL, NULL) == 1 && byte[0] == 'c');
  }
  for (int call = 0; call < 3; call++) CHECK(in_child(overflow, call) == -SIGABRT);
  return ok();
}
