/* Keeps the stage's list of programs that have yet to join. Safe in the child of a vfork. */
#pragma once

#include "stage/stage.h"

/* Process `pid` is executing `path`, which may be NULL, with that environment. */
void started_note(int32_t pid, const char *path, char *const *environment, bool is_child);

/* This process has joined, or its exec has failed. Returns whether it counts as an exec under
 * way. */
bool started_settle(struct stage *stage, int32_t pid);

/* Says why a program that has reached the stage will not join after all. False if it is not
 * listed, as under a bare preload. */
bool started_decline(struct stage *stage, int32_t pid, enum exec_obstacle obstacle);
