/* Two threads take turns, as in handoff.c. argv[1] names one of the `ways` to pass the turn. */
#include "truth.h"
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <threads.h>

static struct side {
  int ends[2], id;
  FILE *reader, *writer;
  mtx_t lock;
  cnd_t changed;
  atomic_int has_turn;
  pthread_t thread;
} sides[2];

static void c11_open(struct side *side) {
  MUST(mtx_init(&side->lock, mtx_plain) == thrd_success);
  MUST(cnd_init(&side->changed) == thrd_success);
}

static void c11_pass(struct side *side) {
  mtx_lock(&side->lock);
  side->has_turn = 1;
  mtx_unlock(&side->lock);
  cnd_signal(&side->changed);
}

static void c11_await(struct side *side) {
  mtx_lock(&side->lock);
  while (!atomic_exchange(&side->has_turn, 0)) cnd_wait(&side->changed, &side->lock);
  mtx_unlock(&side->lock);
}

static void event_open(struct side *side) { MUST((side->id = eventfd(0, 0)) >= 0); }
static void event_pass(struct side *side) { MUST(!eventfd_write(side->id, 1)); }
static void event_await(struct side *side) { MUST(!eventfd_read(side->id, &(eventfd_t){0})); }

static void socket_open(struct side *side) {
  MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, side->ends));
}

static void socket_pass(struct side *side) { MUST(send(side->ends[1], "x", 1, 0) == 1); }
static void socket_await(struct side *side) { MUST(recv(side->ends[0], &(char){0}, 1, 0) == 1); }

static void poll_await(struct side *side) {
  MUST(poll(&(struct pollfd){.fd = side->ends[0], .events = POLLIN}, 1, -1) == 1);
  socket_await(side);
}

static void select_await(struct side *side) {
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(side->ends[0], &readable);
  MUST(select(side->ends[0] + 1, &readable, NULL, NULL, NULL) == 1);
  socket_await(side);
}

static void mqueue_open(struct side *side) {
  char name[32];
  snprintf(name, sizeof name, "/causal-truth-%d", getpid());
  struct mq_attr size = {.mq_maxmsg = 1, .mq_msgsize = 1};
  MUST((side->id = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, &size)) >= 0);
  mq_unlink(name);
}

static void mqueue_pass(struct side *side) { MUST(!mq_send(side->id, "x", 1, 0)); }
static void mqueue_await(struct side *side) { MUST(mq_receive(side->id, &(char){0}, 1, 0) == 1); }

static void sysv_remove(int status, void *side) {
  (void)status;
  semctl(((struct side *)side)->id, 0, IPC_RMID);
}

static void sysv_open(struct side *side) {
  MUST((side->id = semget(IPC_PRIVATE, 1, 0600)) >= 0);
  on_exit(sysv_remove, side);
}

static void sysv_add(struct side *side, short amount) {
  if (!semop(side->id, &(struct sembuf){.sem_op = amount}, 1)) return;
  MUST(errno == EIDRM || errno == EINVAL);
  pause(); /* the program is exiting */
}

static void sysv_pass(struct side *side) { sysv_add(side, 1); }
static void sysv_await(struct side *side) { sysv_add(side, -1); }

static sigset_t turn_signal;

static void signal_open(struct side *side) {
  (void)side;
  sigaddset(&turn_signal, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &turn_signal, NULL);
}

static void signal_pass(struct side *side) { MUST(!pthread_kill(side->thread, SIGUSR1)); }
static void signal_await(struct side *side) { MUST(!sigwait(&turn_signal, &side->id)); }

static void stdio_open(struct side *side) {
  MUST(!pipe(side->ends));
  MUST(side->reader = fdopen(side->ends[0], "r"));
  MUST(side->writer = fdopen(side->ends[1], "w"));
}

static void stdio_pass(struct side *side) {
  MUST(fputs("x\n", side->writer) >= 0 && !fflush(side->writer));
}

static void stdio_await(struct side *side) { MUST(fgets((char[4]){0}, 4, side->reader)); }

static void marked_open(struct side *side) { side->has_turn = 0; }

static void marked_pass(struct side *side) {
  CAUSAL_WAKE();
  side->has_turn = 1;
}

static void marked_await(struct side *side) {
  CAUSAL_WAIT_BEGIN();
  while (!atomic_exchange(&side->has_turn, 0)) continue;
  CAUSAL_WAIT_END();
}

static const struct way {
  const char *name;
  void (*open)(struct side *), (*pass)(struct side *), (*await)(struct side *);
} ways[] = {
    {"c11", c11_open, c11_pass, c11_await},
    {"eventfd", event_open, event_pass, event_await},
    {"socket", socket_open, socket_pass, socket_await},
    {"poll", socket_open, socket_pass, poll_await},
    {"select", socket_open, socket_pass, select_await},
    {"mqueue", mqueue_open, mqueue_pass, mqueue_await},
    {"sysv", sysv_open, sysv_pass, sysv_await},
    {"signal", signal_open, signal_pass, signal_await},
    {"stdio", stdio_open, stdio_pass, stdio_await},
    {"marked", marked_open, marked_pass, marked_await},
};

static const struct way *way;

static int server(void *unused) {
  (void)unused;
  for (;;) {
    way->await(&sides[1]);
    WORK(serve, 900);
    way->pass(&sides[0]);
  }
  return 0;
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
    if (!strcmp(ways[i].name, truth_argument(argc, argv, "c11"))) way = &ways[i];
  MUST(way);
  way->open(&sides[0]);
  way->open(&sides[1]);
  truth_begin();
  sides[0].thread = pthread_self();
  MUST(thrd_create(&sides[1].thread, server, NULL) == thrd_success);
  for (;;) {
    WORK(ask, 400);
    way->pass(&sides[1]);
    way->await(&sides[0]);
    truth_item();
  }
}
