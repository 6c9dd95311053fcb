/* The names of functions, from their DWARF entries. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* A new string for a function or an inlined call, qualified as in the source. A parallel region or
 * the body of an async function has the name of its function. NULL if unknown. */
char *name_from_die(Dwarf_Die *die);

/* With few entries (-g1, -gline-tables-only), only the symbol has the function's qualifiers. `name`
 * is the entry's, or NULL if there is no entry. */
bool symbol_says_more(const char *symbol, Dwarf_Die *die, const char *name);

/* Adds what only the entry knows to a name that was made from its symbol. Takes over `name`. */
char *name_refined_by_die(Dwarf_Die *die, char *name);

/* The name without qualifiers, and the mangled one. NULL if there is none. */
const char *plain_name_of_die(Dwarf_Die *die);
const char *linkage_name_of_die(Dwarf_Die *die);

/* As symbol_is_fragment. */
bool die_is_fragment(Dwarf_Die *die);
