/* The functions in an ELF symbol table, by address. */
#pragma once

#include "debuginfo/files/elf_file.h"

struct symbol {
  const char *name; /* as the linker knows it; lives as long as the file */
  uint64_t address, size;
  bool is_exported;
  bool is_resolver; /* picks an implementation at load time, and is not the function itself */
};

struct symbols {
  GArray *all; /* of struct symbol, by address; the last of several aliases names the function */
  struct range_map by_address;
};

/* Reads .symtab, or else .dynsym. */
void symbols_init(struct symbols *symbols, const struct elf_file *file,
                  const struct range_map *code);
void symbols_finish(struct symbols *symbols);

/* NULL if no function holds `address`. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
