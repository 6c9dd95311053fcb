/* One flow at the start, then nothing but a progress point. */
#include <causal.h>

int main(void) {
  CAUSAL_FLOW_END(CAUSAL_FLOW_BEGIN("start-up"));
  for (int item = 0; item < 3000; item++) {
    for (long i = 0; i < 1000000; i++) __asm__ volatile("");
    CAUSAL_PROGRESS_NAMED("item");
  }
  return 0;
}
