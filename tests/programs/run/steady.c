/* steady [ROUNDS [point|none|open|write]]: two threads work. With 0 ROUNDS, the default, they go on
 * until a file called "stop" appears. Creates "started". */
#include "work.h"

#include <causal.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool done;

__attribute__((noinline)) static void digest(void) { WORK(); /* line: digest */ }

static void *assist(void *unused) {
  for (; !done; usleep(1000)) WORK(); /* line: assist */
  return unused;
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  const char *mode = argc > 2 ? argv[2] : "point";
  pthread_t helper;
  pthread_create(&helper, NULL, assist, NULL);
  int null = open("/dev/null", O_WRONLY);
  announce("started");
  for (long round = 0; rounds ? round < rounds : goes_on(); round++) {
    /* line: blank */
    digest();
    if (!strcmp(mode, "open")) CAUSAL_BEGIN("request");
    if (!strcmp(mode, "write") && write(null, "", 1) != 1) return 1;
    if (!strcmp(mode, "point")) CAUSAL_PROGRESS_NAMED("round");
  }
  if (null < 0) perror("/dev/null"); /* line: cold */
  done = 1;
  pthread_join(helper, NULL);
  announce("ended");
  return 0;
}
