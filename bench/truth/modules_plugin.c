/* The plug-in of modules.c. */
#include "truth.h"

void plugin_work(void) { WORK(plugin, 600); }
