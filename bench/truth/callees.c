/* A function as the target: `parse` spends its time on two lines and in a helper that it shares. */
#include "truth.h"

__attribute__((noinline)) static void hash(long micros) { WORK(hash, micros); }

__attribute__((noinline)) static void parse(void) {
  WORK(parse, 300);
  hash(SIZED(parse, 600));
  WORK(parse, 300);
}

int main(void) {
  truth_begin();
  for (;;) {
    parse();
    hash(800);
    truth_item();
  }
}
