/* Time off the CPU can be the answer.
 *
 * A CPU profiler sees only the hashing. Most of each job's time goes on the sleep before it.
 *
 *     causal run --- build/examples/backoff
 */
#include <causal.h>
#include <unistd.h>

enum { JOBS = 800, BACKOFF_MICROSECONDS = 3000, ROUNDS = 500000 };

static _Atomic uint64_t digest;

int main(void) {
  for (int job = 0; job < JOBS; job++) {
    usleep(BACKOFF_MICROSECONDS); /* matters */
    uint64_t hash = digest;
    for (int i = 0; i < ROUNDS; i++) hash = hash * 0x100000001b3 + i;
    digest = hash;
    CAUSAL_PROGRESS_NAMED("job");
  }
}
