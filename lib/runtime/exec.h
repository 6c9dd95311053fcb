/* Keeps a sample from killing the program that an exec starts. Safe in the child of a vfork. */
#pragma once

#include "runtime/signals.h"

/* Notes a trouble if a program started with this environment will run unprofiled. */
void exec_check_environment(char *const *environment);

struct bequest exec_prepare(char *const *environment);

/* Keeps errno. */
void exec_recover(struct bequest bequest);
