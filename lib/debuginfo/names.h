/* What a symbol says of the function that it was made from. */
#pragma once

#include <stdbool.h>

/* A new string: demangled, without parameters, version, or a suffix such as ".constprop.0". */
char *name_from_symbol(const char *symbol);

/* Whether the compiler made this code from a function, but no call of that begins here, or the call
 * goes on to where it does begin: a cold part, a parallel region, a coroutine's body, a thunk. */
bool symbol_is_fragment(const char *symbol);

/* Whether it is the body of a parallel region or a task. */
bool symbol_is_outlined(const char *symbol);

bool symbol_is_deleting_destructor(const char *symbol);

/* The one that also destroys virtual bases. */
bool symbol_is_complete_destructor(const char *symbol);
