/* Finds the separate files that hold a binary's DWARF, where gdb would. A file from another build
 * is never taken. CAUSAL_DEBUG_PATH lists folders to search before /usr/lib/debug. */
#pragma once

#include "debuginfo/elf_file.h"

/* By build ID, then by .gnu_debuglink. NULL if there is none. */
struct elf_file *debug_file_find(const struct elf_file *binary);

/* The file in which dwz has put what `referrer` shares with others. NULL if there is none. */
struct elf_file *debug_file_find_shared(const struct elf_file *referrer, const char *name,
                                        const char *build_id);

/* Asks the servers in DEBUGINFOD_URLS. Nothing else here uses the network. NULL on failure. */
struct elf_file *debug_file_download(const char *build_id);
