/* coz_binary POINTS REQUESTS WORK: uses the entry points that Coz's header looks up. A request
 * takes a quarter of the time, and no wrapped call comes between its begin and its end. */
#define _GNU_SOURCE
#include "work.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { THROUGHPUT = 1, BEGIN = 2, END = 3, MOST_POINTS = 3 };

static void *find(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (!function) exit(1);
  return function;
}

static void count(size_t *counter) { __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED); }

int main(int argc, char **argv) {
  static const char *const names[MOST_POINTS] = {"first", "second", "third"};
  if (argc != 4) return 2;
  long points = strtol(argv[1], NULL, 10), units = strtol(argv[3], NULL, 10);
  size_t *(*get_counter)(int, const char *) = find("_coz_get_counter");
  void (*catch_up)(void) = find("_coz_add_delays");
  void (*pre_block)(void) = find("_coz_pre_block");
  void (*post_block)(int) = find("_coz_post_block");
  size_t *rounds = get_counter(THROUGHPUT, "round");
  for (long request = strtol(argv[2], NULL, 10); request > 0; request--) {
    const char *name = names[request % points % MOST_POINTS];
    work(units);
    count(get_counter(BEGIN, name));
    work(units);
    count(get_counter(END, name));
    work(2 * units);
    catch_up();
    pre_block();
    post_block((int)(request % 2));
    count(rounds);
  }
}
