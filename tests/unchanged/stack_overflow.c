/* A thread can catch its own stack overflow, again and again. */
#include "unchanged.h"
#include <setjmp.h>

static sigjmp_buf recovery;
static volatile int forever = 1;

static void recover(int number) { siglongjmp(recovery, 1); }

static int descend(void) {
  volatile char frame[200];
  frame[0] = 1;
  spin(5);
  return forever ? descend() + frame[0] : 0;
}

static void *overflow(void *unused) {
  static char stack[64 << 10];
  CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
  for (volatile int i = 0; i < 60; i++) {
    work(100);
    if (!sigsetjmp(recovery, 1)) descend();
  }
  return NULL;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  CHECK(pthread_create(&thread, &attributes, overflow, NULL) == 0);
  join(thread);
  return ok();
}
