/* Long reads and writes, which stop early at any signal, are never cut short. */
#include "unchanged.h"
#include <sys/random.h>
#include <sys/socket.h>

enum { BYTES = 16 << 20, ROUNDS = 3 };
static char sent[BYTES], received[BYTES];
static int ends[2];

static void *send_all(void *unused) {
  for (int i = 0; i < ROUNDS; i++) CHECK(write(ends[1], sent, BYTES) == BYTES);
  return NULL;
}

int main(void) {
  int zeros = open("/dev/zero", O_RDONLY);
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  pthread_t sender = spawn(send_all, 0);
  for (int i = 0; i < ROUNDS; i++) {
    busy(15);
    CHECK(read(zeros, received, BYTES) == BYTES);
    CHECK(getrandom(received, BYTES / 4, 0) == BYTES / 4);
    CHECK(recv(ends[0], received, BYTES, MSG_WAITALL) == BYTES);
  }
  join(sender);
  return ok();
}
