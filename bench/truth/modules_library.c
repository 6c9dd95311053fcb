/* The shared library of modules.c. */
#include "truth.h"

void library_work(void) { WORK(library, 900); }
