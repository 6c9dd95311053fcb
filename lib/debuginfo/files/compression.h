/* Debug sections that are compressed with zstd, which libelf reads only from elfutils 0.189 on, and
 * only if it was built to. */
#pragma once

#include "debuginfo/files/elf_file.h"

/* Decompresses them in place, for libdw to find. */
bool compression_undo_zstd(struct elf_file *file, GError **error);
