/* Guesses what a mistyped function name was meant to be. */
#pragma once

#include "debuginfo/debuginfo.h"

struct similar_name {
  char *name;
  unsigned distance;
};

/* Of struct similar_name, the closest first. Unreferencing it frees the names. */
GArray *similar_names_new(void);

/* Adds those of the binary's symbols that are like `wanted`, and keeps only the best few. */
void similar_names_add(GArray *names, struct debuginfo *info, const char *wanted);
