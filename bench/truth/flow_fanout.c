/* Each request fans out to two workers, and ends when both are done. The branch that is usually
 * the shorter has the slow path. */
#include "cores.h"
#include "flows.h"

#include <semaphore.h>

static struct request request;
static sem_t start_search, start_lookup, done;

static void *search(void *unused) {
  keep_to_core(0, 1);
  while (!sem_wait(&start_search)) {
    CAUSAL_FLOW_STEP(request.flow, "search");
    WORK(longer, 900);
    CAUSAL_FLOW_SUSPEND(request.flow);
    sem_post(&done);
  }
  return unused;
}

static void *lookup(void *unused) {
  while (!sem_wait(&start_lookup)) {
    CAUSAL_FLOW_STEP(request.flow, "lookup");
    WORK(shorter, 600);
    WORK(rare, request_is_rare(&request) ? 2500 : 0);
    CAUSAL_FLOW_SUSPEND(request.flow);
    sem_post(&done);
  }
  return unused;
}

int main(void) {
  sem_init(&start_search, 0, 0);
  sem_init(&start_lookup, 0, 0);
  sem_init(&done, 0, 0);
  flows_begin();
  spawn(search, 0);
  /* Left alone, the scheduler puts both branches on one core at some lengths and not at others, so
   * that a shorter branch can really be slower. */
  keep_to_core(0, 0);
  spawn(lookup, 0);
  for (long number = 0;; number++) {
    request = request_begin(number);
    CAUSAL_FLOW_SUSPEND(request.flow);
    sem_post(&start_search);
    CAUSAL_FLOW_SUSPEND(request.flow);
    sem_post(&start_lookup);
    sem_wait(&done);
    sem_wait(&done);
    CAUSAL_FLOW_STEP(request.flow, "join");
    WORK(merge, 150);
    request_end(&request);
  }
}
