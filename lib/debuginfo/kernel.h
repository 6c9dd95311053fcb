/* The names of the running kernel's functions. */
#pragma once

#include <stdint.h>

struct kernel_symbols;

/* Costs nothing until the first lookup, which reads /proc/kallsyms. */
struct kernel_symbols *kernel_symbols_new(void);

/* The same, for another file of that format. */
struct kernel_symbols *kernel_symbols_new_from(const char *path);

void kernel_symbols_free(struct kernel_symbols *symbols);

/* Lives as long as `symbols`. NULL if unknown, or if the kernel hides its addresses from us. */
const char *kernel_symbol(struct kernel_symbols *symbols, uint64_t address);
