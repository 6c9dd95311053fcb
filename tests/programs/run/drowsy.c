/* Sleeps nearly all the time, until a file called "stop" appears. */
#define TURNS 60000
#include "work.h"

#include <causal.h>

int main(void) {
  while (goes_on()) {
    WORK(); /* line: rare */
    usleep(2000);
    CAUSAL_PROGRESS;
  }
  return 0;
}
