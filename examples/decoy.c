/* The hottest line is not the one that matters.
 *
 * A scrubber checksums an archive in the background, and takes half of all CPU time. Nothing waits
 * for it. The main thread signs and indexes records, and only its lines limit how many get done.
 *
 *     causal run --- build/examples/decoy
 */
#include <causal.h>
#include <pthread.h>
#include <stdatomic.h>

enum { RECORDS = 2500, SCRUB_ROUNDS = 1000000, SIGN_ROUNDS = 750000, INDEX_ROUNDS = 250000 };

static atomic_bool finished;
static _Atomic uint64_t checksum, signature, bucket;

static void *scrub(void *unused) {
  while (!finished) {
    uint64_t sum = checksum;
    for (int i = 0; i < SCRUB_ROUNDS; i++) sum = sum * 0x100000001b3 + i; /* hottest */
    checksum = sum;
  }
  return unused;
}

static void store_record(uint64_t record) {
  for (int i = 0; i < SIGN_ROUNDS; i++) record = record * 0x5851f42d4c957f2d + i; /* matters */
  signature = record;
  for (int i = 0; i < INDEX_ROUNDS; i++) record = record * 0x2545f4914f6cdd1d + i;
  bucket = record;
}

int main(void) {
  pthread_t scrubber;
  if (pthread_create(&scrubber, NULL, scrub, NULL)) return 1;
  for (int record = 0; record < RECORDS; record++) {
    store_record(record);
    CAUSAL_PROGRESS_NAMED("record");
  }
  finished = 1;
  return pthread_join(scrubber, NULL);
}
