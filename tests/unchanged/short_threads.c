/* 20,000 short threads all run, in reasonable time and without leaks. */
#include "unchanged.h"

static _Atomic int finished;

static void *brief(void *index) {
  work(10);
  finished++;
  return NULL;
}

static int count_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  CHECK(maps);
  for (int c; (c = getc(maps)) != EOF;) count += c == '\n';
  fclose(maps);
  return count;
}

int main(void) {
  for (int i = 0; i < 5000; i++) together(4, brief);
  CHECK(finished == 20000);
  CHECK(count_mappings() < 2000);
  return ok();
}
