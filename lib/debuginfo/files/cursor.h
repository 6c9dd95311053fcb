/* A cursor over part of an ELF file. */
#pragma once

#include "common/cursor.h"
#include "debuginfo/files/elf_file.h"

static inline struct cursor cursor_over(struct bytes bytes) {
  return (struct cursor){.at = bytes.data, .left = bytes.size};
}
