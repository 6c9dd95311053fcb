#include "conductor/machine/cores.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IDLE_COLUMN = 3, IO_WAIT_COLUMN, STEAL_COLUMN = 7, COLUMNS };

static void read_line(char *rest, struct core_times *times) {
  bool is_total = *rest == ' ';
  unsigned long core = is_total ? 0 : strtoul(rest, &rest, 10);
  int64_t ticks[COLUMNS];
  for (int column = 0; column < COLUMNS; column++) ticks[column] = strtoll(rest, &rest, 10);
  if (is_total)
    times->stolen_ticks = ticks[STEAL_COLUMN];
  else if (core < STAGE_CORES)
    times->idle_ticks[core] = ticks[IDLE_COLUMN] + ticks[IO_WAIT_COLUMN];
}

void core_times_read(struct core_times *times) {
  static const char mark[] = "cpu";
  memset(times, 0, sizeof *times);
  FILE *file = fopen("/proc/stat", "re");
  if (!file) return;
  char line[256];
  while (fgets(line, sizeof line, file) && !strncmp(line, mark, strlen(mark)))
    read_line(line + strlen(mark), times);
  fclose(file);
}
