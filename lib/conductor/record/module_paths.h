/* Other ways to a module's file, through the process that loaded it. */
#pragma once

#include "stage/modules.h"

#include <glib.h>

/* Of strings, in the order to try them. Any may lead to another file, or to none. */
GPtrArray *module_paths_list(const struct stage_module *module);
