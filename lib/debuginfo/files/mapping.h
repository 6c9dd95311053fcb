/* The bytes of a file that someone may rewrite while we read it. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

struct mapped_file {
  size_t copied_bytes; /* 0 if the file is mapped, and so can change under us */
  struct stat status;
};

/* With `copy`, a small file is read whole, up to a total for the process. A mapped file that
 * shrinks reads as zeros from then on, where it would have killed us with SIGBUS. */
Elf *mapping_begin(struct mapped_file *mapping, int descriptor, bool copy);
void mapping_end(struct mapped_file *mapping, Elf *elf);

/* Whether the mapped file has been written to. Another file in its place does no harm. */
bool mapping_has_changed(const struct mapped_file *mapping, const char *path);

/* Lets go of the pages that have been read. They come back when they are needed. */
void mapping_release_pages(const struct mapped_file *mapping, Elf *elf);
