/* Makes the stage, and tells whether any process still uses it. */
#pragma once

#include "common/run_options.h"
#include "conductor/machine/door.h"
#include "stage/stage.h"

struct stage_file {
  int descriptor;
  struct stage *stage;
  struct door door;
  bool may_lock;                  /* no seccomp filter kills for it */
  struct stage_settings settings; /* our own copy, which the program cannot scribble on */
};

bool stage_file_create(struct stage_file *file, const struct run_options *options, GError **error);
void stage_file_close(struct stage_file *file);

/* The value for STAGE_VARIABLE. */
char *stage_file_address(const struct stage_file *file);

/* Lets a process that joins compare its clock with ours. The wall clock may be set at any time. */
void stage_file_publish_clock(const struct stage_file *file);

/* False also where that cannot be told. */
bool stage_file_in_use(const struct stage_file *file);

/* A new string from bytes in the stage, which may lack their terminator. */
#define STAGE_TEXT(array) g_strndup(array, sizeof(array) - 1)
