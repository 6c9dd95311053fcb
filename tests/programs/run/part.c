#include "work.h"

void part(void) {
#ifdef PLUGIN
  WORK(); /* line: plug-in */
#else
  WORK(); /* line: library */
#endif
}
