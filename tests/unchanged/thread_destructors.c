/* Destructors of thread-specific data can work, lock and take signals after the thread returns. */
#include "unchanged.h"

static pthread_key_t key;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int handled;

static void count(int number) { handled++; }

static void destroy(void *rounds) {
  pthread_mutex_lock(&lock);
  busy(1);
  pthread_mutex_unlock(&lock);
  raise(SIGTRAP);
  raise(SIGPROF);
  pthread_setspecific(key, (char *)rounds - 1);
}

static void *body(void *index) {
  pthread_setspecific(key, (void *)4);
  busy(2);
  if (index) pthread_exit(NULL);
  return NULL;
}

int main(void) {
  struct sigaction action = {.sa_handler = count, .sa_flags = SA_ONSTACK};
  sigaction(SIGTRAP, &action, NULL);
  sigaction(SIGPROF, &action, NULL);
  pthread_key_create(&key, destroy);
  for (int i = 0; i < 10; i++) together(2, body);
  CHECK(handled == 10 * 2 * 4 * 2);
  return ok();
}
