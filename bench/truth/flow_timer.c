/* Requests arrive on a timer, and queue for one server. The argument is its load, in percent. */
#include "flows.h"
#include "queue.h"

/* As timed on one machine. Timing them at each start would make the load differ between runs. */
enum { MEAN_SERVICE_MICROS = 385, OVERSLEEP_MICROS = 45 };
enum { KEPT = 2 * QUEUE_SLOTS };

static struct queue queue;
static struct request requests[KEPT];

static void *arrivals(void *load) {
  for (long number = 0;; number++) {
    sleep_around(MEAN_SERVICE_MICROS * 100.0 / (double)(long)load - OVERSLEEP_MICROS, number);
    requests[number % KEPT] = request_begin(number);
    CAUSAL_FLOW_SUSPEND(requests[number % KEPT].flow);
    queue_put(&queue, (double)(number % KEPT));
  }
  return NULL;
}

int main(int argc, char **argv) {
  flows_begin();
  spawn(arrivals, strtol(truth_argument(argc, argv, "40"), NULL, 10));
  for (;;) {
    struct request request = requests[(long)queue_take(&queue)];
    CAUSAL_FLOW_STEP(request.flow, "serve");
    WORK(parse, 200);
    WORK(answer, 200);
    WORK(rare, request_is_rare(&request) ? 2500 : 0);
    request_end(&request);
  }
}
