/* An ELF file, in memory. */
#pragma once

#include "debuginfo/files/mapping.h"
#include "debuginfo/files/range_map.h"

#include <gelf.h>

struct elf_file {
  Elf *elf;
  struct mapped_file mapping;
  GPtrArray *buffers; /* sections that we decompressed */
  int descriptor;     /* or -1 */
  char *path;         /* with symbolic links resolved */
  char *build_id;     /* in hex, or NULL */
};

struct bytes {
  const uint8_t *data;
  size_t size;
};

struct elf_file *elf_file_open(const char *path, GError **error);
/* The same, but a small file is copied, so that nobody can change it under us. */
struct elf_file *elf_file_copy(const char *path, GError **error);
void elf_file_close(struct elf_file *file);

/* For a file that is kept: descriptors are few. Not before libdw has begun, which finds .dwo and
 * .dwp files from it. */
void elf_file_close_descriptor(struct elf_file *file);

/* Stands in for a build ID. A new string. */
char *elf_file_hash(const struct elf_file *file);

struct bytes elf_file_contents(const struct elf_file *file);

/* NULL if the file has none of that type. */
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type);

/* The section ".debug_KIND" or ".zdebug_KIND". NULL if it is absent or has no contents. */
Elf_Scn *elf_file_debug_section(const struct elf_file *file, const char *kind);

/* Its contents, which are compressed until libdw has opened the file. Empty if there is none. */
struct bytes elf_file_debug_bytes(const struct elf_file *file, const char *kind);

/* Makes the section look empty to libdw, which would otherwise decompress it. */
void elf_file_hide_debug_section(struct elf_file *file, const char *kind);

/* Fills and seals `code` with the addresses that hold instructions. */
void elf_file_map_code(const struct elf_file *file, struct range_map *code);

/* A new string. */
char *bytes_to_hex(struct bytes bytes);
