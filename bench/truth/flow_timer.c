/* Requests arrive on a timer, and queue for one server. The argument is its load, in percent. */
#include "flows.h"
#include "queue.h"

enum { MEAN_WORK = 500, KEPT = 2 * QUEUE_SLOTS, TRIES = 9 };

static struct queue queue;
static struct request requests[KEPT];

/* The sleep that gives this load, since machines differ in speed, and sleeps end late. */
static long sleep_for_load(double percent) {
  double service[TRIES], lateness[TRIES];
  for (int i = 0; i < TRIES; i++) {
    double start = truth_now();
    WORK(calibration, MEAN_WORK);
    service[i] = truth_now() - start;
    usleep(MEAN_WORK);
    lateness[i] = truth_now() - start - service[i] - MEAN_WORK;
  }
  return (long)(percentile(service, TRIES, 50) * 100 / percent - percentile(lateness, TRIES, 50));
}

static void *arrivals(void *micros) {
  for (long number = 0;; number++) {
    sleep_around((double)(long)micros, number);
    requests[number % KEPT] = request_begin(number);
    CAUSAL_FLOW_SUSPEND(requests[number % KEPT].flow);
    queue_put(&queue, (double)(number % KEPT));
  }
  return NULL;
}

int main(int argc, char **argv) {
  flows_begin();
  spawn(arrivals, sleep_for_load(strtod(truth_argument(argc, argv, "40"), NULL)));
  for (;;) {
    struct request request = requests[(long)queue_take(&queue)];
    CAUSAL_FLOW_STEP(request.flow, "serve");
    WORK(parse, 200);
    WORK(answer, 200);
    WORK(rare, request_is_rare(&request) ? 2500 : 0);
    request_end(&request);
  }
}
