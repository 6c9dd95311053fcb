/* Tells a signal sent to the whole process group, which reaches the program by itself, from one
 * sent to us alone. Nothing in the signal says so, but a second process in the group gets only the
 * first kind. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
  pid_t pid; /* 0 if there is none */
  int socket;
};

/* The signals to ask about must be blocked already. */
struct witness witness_start(void);
void witness_finish(struct witness *witness);

/* Call once for each signal received. */
bool witness_got(struct witness *witness, int number);
