/* Thirty-one busy lines. The thread that visits the point has the two hottest, but it waits for the
 * producer, where `first`, `second` and `third` are. */
#include "queue.h"

static struct queue queue;

static void *producer(void *unused) {
  for (;;) {
    WORK(minor1, 70);
    WORK(third, 250);
    WORK(minor2, 60);
    WORK(minor3, 80);
    WORK(minor4, 50);
    WORK(minor5, 90);
    WORK(minor6, 60);
    WORK(first, 640);
    WORK(minor7, 70);
    WORK(minor8, 80);
    WORK(minor9, 50);
    WORK(minor10, 60);
    WORK(minor11, 90);
    WORK(minor12, 70);
    WORK(second, 420);
    WORK(minor13, 60);
    WORK(minor14, 80);
    WORK(minor15, 50);
    WORK(minor16, 70);
    queue_put(&queue, 0);
  }
  return unused;
}

int main(void) {
  truth_begin();
  spawn(producer, 0);
  for (;;) {
    queue_take(&queue);
    WORK(decoy1, 750);
    WORK(decoy2, 700);
    WORK(decoy3, 30);
    WORK(decoy4, 30);
    WORK(decoy5, 30);
    WORK(decoy6, 30);
    WORK(decoy7, 30);
    WORK(decoy8, 30);
    WORK(decoy9, 30);
    WORK(decoy10, 30);
    WORK(decoy11, 30);
    WORK(decoy12, 30);
    truth_item();
  }
}
