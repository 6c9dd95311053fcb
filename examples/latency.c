/* Latency, between a begin and an end point.
 *
 * Requests come at their own pace, so no line changes their rate. Only the work before the reply
 * delays one, although tidying up after it takes just as long.
 *
 *     causal run --- build/examples/latency
 */
#include <causal.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { REQUESTS = 800, GAP_MICROSECONDS = 4000, ROUNDS = 700000 };

static sem_t pending;
static _Atomic uint64_t reply, cache;

static void *client(void *unused) {
  for (int request = 0; request < REQUESTS; request++) {
    usleep(GAP_MICROSECONDS);
    CAUSAL_BEGIN("request");
    sem_post(&pending);
  }
  return unused;
}

static void serve(uint64_t request) {
  for (int i = 0; i < ROUNDS; i++) request = request * 0x5851f42d4c957f2d + i; /* matters */
  reply = request;
  CAUSAL_END("request");
  for (int i = 0; i < ROUNDS; i++) request = request * 0x2545f4914f6cdd1d + i; /* tidies up */
  cache = request;
}

int main(void) {
  pthread_t thread;
  if (sem_init(&pending, 0, 0) || pthread_create(&thread, NULL, client, NULL)) return 1;
  for (int request = 0; request < REQUESTS; request++) {
    sem_wait(&pending);
    serve(request);
  }
  return pthread_join(thread, NULL);
}
