// build: -Llib -learly_thread -Wl,-rpath,$ORIGIN/lib
/* Threads started before main, by the program and by a library, run. */
#include "unchanged.h"

void join_library_thread(void);

static pthread_t own;

__attribute__((constructor)) static void start(void) { own = spawn(busy_thread, 200); }

int main(void) {
  busy(200);
  join(own);
  join_library_thread();
  return ok();
}
