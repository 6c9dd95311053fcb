/* Two threads limited by one lock, as in lock.c. argv[1] is rwlock, spin or file. */
#include "truth.h"
#include <fcntl.h>
#include <sys/file.h>

static char kind;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static const char *program;

static void *worker(void *unused) {
  int file = open(program, O_RDONLY);
  for (;;) {
    WORK(outside, 300);
    if (kind == 'r') pthread_rwlock_wrlock(&rwlock);
    if (kind == 's') pthread_spin_lock(&spin);
    if (kind == 'f') MUST(!flock(file, LOCK_EX));
    WORK(inside, 600);
    if (kind == 'r') pthread_rwlock_unlock(&rwlock);
    if (kind == 's') pthread_spin_unlock(&spin);
    if (kind == 'f') MUST(!flock(file, LOCK_UN));
    truth_item();
  }
  return unused;
}

int main(int argc, char **argv) {
  program = argv[0];
  kind = truth_argument(argc, argv, "rwlock")[0];
  pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
  truth_begin();
  spawn(worker, 0);
  worker(NULL);
}
