/* Exceptions thrown in many threads at once unwind and are caught. */
#include "unchanged.h"

static thread_local int destroyed;

struct Guard {
  ~Guard() { destroyed++; }
};

[[gnu::noinline]] static void descend(int depth, int value) {
  Guard guard;
  if (depth == 0) throw value;
  if (depth > 0) descend(depth - 1, value);
}

static void *thrower(void *) {
  for (int i = 1; i <= 3600; i++) {
    try {
      descend(7, i);
    } catch (int value) {
      CHECK(value == i);
      work(10);
    }
    CHECK(destroyed == 8 * i);
  }
  return nullptr;
}

int main() {
  together(8, thrower);
  return ok();
}
