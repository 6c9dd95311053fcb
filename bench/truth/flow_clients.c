/* A closed loop: each client thinks, sends a request to the one server, and waits for its reply. */
#include "flows.h"
#include "queue.h"

#include <semaphore.h>

enum { CLIENTS = 4 };

static struct queue queue;
static struct request requests[CLIENTS];
static sem_t replies[CLIENTS];

static void *client(void *argument) {
  static atomic_long sent;
  long me = (long)argument;
  for (long round = me;; round++) {
    sleep_around(1500, round);
    requests[me] = request_begin(sent++);
    CAUSAL_FLOW_SUSPEND(requests[me].flow);
    queue_put(&queue, (double)me);
    sem_wait(&replies[me]);
  }
  return NULL;
}

int main(void) {
  flows_begin();
  for (long i = 0; i < CLIENTS; i++) {
    sem_init(&replies[i], 0, 0);
    spawn(client, i);
  }
  for (;;) {
    long sender = (long)queue_take(&queue);
    struct request request = requests[sender];
    CAUSAL_FLOW_STEP(request.flow, "serve");
    WORK(parse, 200);
    WORK(answer, 200);
    WORK(rare, request_is_rare(&request) ? 2500 : 0);
    request_end(&request);
    sem_post(&replies[sender]);
  }
}
