/* Finds the separate files that hold a binary's DWARF, where gdb would. A file from another build
 * is never taken. CAUSAL_DEBUG_PATH lists folders to search before /usr/lib/debug. */
#pragma once

#include "debuginfo/files/elf_file.h"

/* By build ID, then by .gnu_debuglink. NULL if there is none; `error` is set only if a file
 * was there and could not be used. */
struct elf_file *debug_file_find(const struct elf_file *binary, GError **error);

/* The file in which dwz has put what `referrer` shares with others. NULL if there is none. */
struct elf_file *debug_file_find_shared(const struct elf_file *referrer, const char *name,
                                        const char *build_id);

/* NULL unless `path` has that build ID. */
struct elf_file *debug_file_open(const char *path, const char *build_id, GError **error);
