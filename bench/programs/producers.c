/* Five producers, three consumers and a queue of ten, with no work but the hand-offs. */
#define QUEUE_SLOTS 10
#include "queue.h"

static struct queue queue;

static void *producer(void *unused) {
  for (;;) queue_put(&queue, 0);
  return unused;
}

static void *consumer(void *unused) {
  for (long count = 0;; truth_small_item(&count)) queue_take(&queue);
  return unused;
}

int main(void) {
  truth_begin();
  for (int i = 0; i < 5; i++) spawn(producer, 0);
  for (int i = 0; i < 2; i++) spawn(consumer, 0);
  consumer(NULL);
}
