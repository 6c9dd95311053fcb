#include "debuginfo/files/symbols.h"

/* A symbol without a size, from assembly, is taken to end at the next one, or after this. */
enum { UNSIZED_SYMBOL_BYTES = 4096 };

/* "malloc" before "__libc_malloc", and that before the local "__GI___libc_malloc". */
static int preference_of(const struct symbol *symbol) {
  const char *version = strchr(symbol->name, '@');
  bool is_current = !version || version[1] == '@';
  return 8 * (symbol->size > 0) + 4 * symbol->is_exported + 2 * (*symbol->name != '_') + is_current;
}

static void read_table(GArray *all, Elf *elf, Elf_Scn *section, const struct range_map *code) {
  GElf_Shdr header;
  if (!gelf_getshdr(section, &header)) return;
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(data, i, &entry); i++) {
    int type = GELF_ST_TYPE(entry.st_info);
    bool is_assembly = type == STT_NOTYPE && entry.st_size;
    if (type != STT_FUNC && type != STT_GNU_IFUNC && !is_assembly) continue;
    if (entry.st_shndx == SHN_UNDEF || range_map_find(code, entry.st_value) == NO_INDEX) continue;
    const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
    if (!name || !entry.st_name) continue;
    struct symbol symbol = {name, entry.st_value, entry.st_size,
                            GELF_ST_BIND(entry.st_info) != STB_LOCAL, type == STT_GNU_IFUNC};
    g_array_append_val(all, symbol);
  }
}

static int compare_symbols(const void *first, const void *second) {
  const struct symbol *a = first, *b = second;
  if (a->address != b->address) return a->address < b->address ? -1 : 1;
  return preference_of(a) - preference_of(b) ?: strcmp(b->name, a->name);
}

static uint64_t end_of(const GArray *all, guint index, const struct range_map *code) {
  const struct symbol *symbol = &g_array_index(all, struct symbol, index);
  if (symbol->size) return symbol->address + symbol->size;
  uint64_t end = symbol->address + UNSIZED_SYMBOL_BYTES;
  if (index + 1 < all->len) end = MIN(end, symbol[1].address);
  for (uint32_t i = 0; i < code->count; i++)
    if (code->ranges[i].high > symbol->address) return MIN(end, code->ranges[i].high);
  return end;
}

void symbols_init(struct symbols *symbols, const struct elf_file *file,
                  const struct range_map *code) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(struct symbol));
  *symbols = (struct symbols){.all = all};
  Elf_Scn *section = elf_file_section_of_type(file, SHT_SYMTAB);
  read_table(all, file->elf, section ? section : elf_file_section_of_type(file, SHT_DYNSYM), code);
  g_array_sort(all, compare_symbols);
  for (guint i = 0; i < all->len; i++)
    range_map_add(&symbols->by_address, g_array_index(all, struct symbol, i).address,
                  end_of(all, i, code), i);
  range_map_seal(&symbols->by_address);
}

void symbols_finish(struct symbols *symbols) {
  g_clear_pointer(&symbols->all, g_array_unref);
  range_map_finish(&symbols->by_address);
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address) {
  uint32_t index = range_map_find(&symbols->by_address, address);
  return index == NO_INDEX ? NULL : &g_array_index(symbols->all, struct symbol, index);
}
