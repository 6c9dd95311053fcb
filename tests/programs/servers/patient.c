/* Something to attach to. Usage: patient HABIT. It prints "ready", keeps to its habit until it is
 * killed, and fails at once if anything disturbs it. */
#define _GNU_SOURCE
#include <causal.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), _exit(1)))

typedef double vector __attribute__((vector_size(64)));
static volatile double seed = 1.25;
static void *volatile kept;

/* Keeps the widest registers full. */
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
double
churn(void) {
  vector a = {seed, 2, 3, 4, 5, 6, 7, 8}, b = a * 3;
  for (int i = 0; i < 20000; i++) {
    a = a * 0.999999 + b * 1e-7;
    b += a * 1e-9;
  }
  return a[0] + a[3] + a[7] + b[2] + b[6];
}

static void *compute(void *unused) {
  for (double first = churn();;) {
    errno = EDOM;
    CHECK(churn() == first && errno == EDOM);
    CAUSAL_PROGRESS_NAMED("round");
  }
  return unused;
}

static void *allocate(void *unused) {
  for (size_t size = 1;; size = size * 31 % 100003) {
    kept = malloc(size);
    free(realloc(malloc(size), 2 * size));
    free(kept);
  }
  return unused;
}

static void *load(void *unused) {
  for (;;) {
    void *library = dlopen("libm.so.6", RTLD_NOW);
    CHECK(library && !dlclose(library));
  }
  return unused;
}

static void *await_events(void *unused) {
  struct epoll_event event;
  for (int events = epoll_create1(0);;) CHECK(epoll_wait(events, &event, 1, 3000) == 0);
  return unused;
}

static void *nap(void *unused) {
  for (;;) CHECK(usleep(3000000) == 0);
  return unused;
}

static int hold_for_ever(struct dl_phdr_info *object, size_t size, void *entered) {
  (void)object, (void)size;
  sem_post(entered);
  for (;;) pause();
}

static void *hold_loader(void *entered) {
  dl_iterate_phdr(hold_for_ever, entered);
  return NULL;
}

/* Any system call kills the process. */
static void *compute_confined(void *entered) {
  struct sock_filter kills = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
  CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &kills}));
  *(volatile int *)entered = 1;
  for (;;) seed = churn() > 0;
}

static void compute_in_handler(int number) {
  (void)number;
  compute(NULL);
}

static void start(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
}

static void check_signals(const sigset_t *mask_before) {
  sigset_t mask;
  stack_t stack;
  struct sigaction action;
  CHECK(!sigprocmask(SIG_BLOCK, NULL, &mask) && mask.__val[0] == mask_before->__val[0]);
  CHECK(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_DISABLE);
  CHECK(!sigaction(SIGTRAP, NULL, &action) && action.sa_handler == SIG_DFL);
}

int main(int argc, char **argv) {
  const char *habit = argc > 1 ? argv[1] : "";
  sigset_t mask;
  sem_t entered;
  sem_init(&entered, 0, 0);
  if (!strcmp(habit, "locks")) {
    start(load, NULL);
    start(compute, NULL);
  } else if (!strcmp(habit, "waits")) {
    start(await_events, NULL);
    start(nap, NULL);
    start(compute, NULL);
  } else if (!strcmp(habit, "confines")) {
    static int confined;
    start(compute_confined, &confined);
    while (!*(volatile int *)&confined) usleep(1000);
    start(allocate, NULL);
  } else if (!strcmp(habit, "holds")) {
    start(hold_loader, &entered);
    sem_wait(&entered);
  }
  puts("ready");
  fflush(stdout);
  if (!strcmp(habit, "computes")) compute(NULL);
  if (!strcmp(habit, "handles")) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = compute_in_handler}, NULL);
    ualarm(1000, 0);
    for (;;) pause();
  }
  if (!strcmp(habit, "locks")) allocate(NULL);
  if (!strcmp(habit, "idles")) await_events(NULL);
  sigfillset(&mask);
  sigdelset(&mask, SIGTERM);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  sigprocmask(SIG_BLOCK, NULL, &mask);
  if (!strcmp(habit, "blocks")) start(compute, NULL);
  for (;;) {
    CHECK(usleep(5000) == 0);
    check_signals(&mask);
  }
}
