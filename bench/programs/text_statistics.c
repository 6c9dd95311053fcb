/* Makes, sorts and summarises random words: CPU time spread unevenly over a few functions, one of
 * them recursive. TRUTH_SECONDS says how long to run. */
#include <causal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FUNCTION __attribute__((noinline)) static

enum { MOST_WORDS = 4096 };

static uint32_t words[MOST_WORDS];
static uint64_t state = 1;

static uint32_t next_random(void) {
  state = state * UINT64_C(6364136223846793005) + 1;
  return (uint32_t)(state >> 32);
}

FUNCTION void generate(int count) {
  for (int i = 0; i < count; i++) words[i] = next_random() % (next_random() | 1);
}

FUNCTION void sort(uint32_t *part, int count) {
  if (count < 2) return;
  int smaller = 0;
  for (int i = 0; i < count; i++) {
    uint32_t word = part[i];
    if (word > part[count - 1]) continue;
    part[i] = part[smaller];
    part[smaller++] = word;
  }
  sort(part, smaller - 1);
  sort(part + smaller, count - smaller);
}

FUNCTION uint32_t checksum(int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) {
    sum ^= words[i];
    for (int bit = 0; bit < 32; bit++) sum = sum >> 1 ^ (0xedb88320 & -(sum & 1));
  }
  return sum;
}

FUNCTION uint32_t count_digits(int count) {
  uint32_t digits = 0;
  for (int i = 0; i < count; i++)
    for (uint32_t word = words[i]; word; word /= 10) digits++;
  return digits;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void) {
  const char *seconds = getenv("TRUTH_SECONDS");
  double end = seconds_now() + (seconds ? strtod(seconds, NULL) : 5);
  uint32_t result = 0;
  while (seconds_now() < end) {
    /* Rounds of one length could fall into step with a sampler. */
    int count = (int)(next_random() % MOST_WORDS);
    generate(count);
    sort(words, count);
    result += checksum(count);
    result += count_digits(count);
    CAUSAL_PROGRESS_NAMED("round");
  }
  return printf("%u\n", result) < 0;
}
