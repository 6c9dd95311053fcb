/* Code that several functions share, since the linker or the compiler kept one copy for all. */
#pragma once

#include "debuginfo/files/symbols.h"

/* `function`, with the other functions that begin where `symbol` does, in the form that
 * common/function_name.h reads. A new string; NULL if there are no others. */
char *shared_code_name(const struct symbols *symbols, const struct symbol *symbol,
                       const char *function);
