/* Programs that were started and have not joined the run. Those that stay here never did. */
#pragma once

#include "common/units.h"

#include <stdatomic.h>

enum { STAGE_EXECS = 128, STAGE_EXEC_PATH_BYTES = 256, STAGE_JOINED = 1024 };

/* What could be seen to stand in the way. */
enum exec_obstacle {
  OBSTACLE_NONE,
  OBSTACLE_ENVIRONMENT,
  OBSTACLE_LIBRARY,
  OBSTACLE_STAGE,
  OBSTACLE_CLOCK,
  OBSTACLE_NO_LIBC
};

struct stage_exec {
  instant_ns began_ns;
  uint32_t obstacle;
  char path[STAGE_EXEC_PATH_BYTES];
};

struct stage_execs {
  _Atomic int32_t pids[STAGE_EXECS];    /* 0 where the entry is free, -1 while it is written */
  _Atomic int32_t joined[STAGE_JOINED]; /* recent ones, by pid: a child can be before its parent */
  struct stage_exec entries[STAGE_EXECS];
};
