#include "debuginfo/kernel.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* The file gives no sizes. An address this far past a symbol is in code that it does not list. */
enum { LONGEST_FUNCTION_BYTES = 256 * 1024 };

struct __attribute__((packed, aligned(4))) entry {
  uint64_t address;
  uint32_t name; /* offset into `names` */
};

struct kernel_symbols {
  char *path;
  GArray *entries; /* of struct entry, by address; NULL until read */
  GString *names;  /* each ends with a zero byte */
};

struct kernel_symbols *kernel_symbols_new_from(const char *path) {
  struct kernel_symbols *symbols = g_new0(struct kernel_symbols, 1);
  symbols->path = g_strdup(path);
  symbols->names = g_string_new(NULL);
  return symbols;
}

struct kernel_symbols *kernel_symbols_new(void) {
  return kernel_symbols_new_from("/proc/kallsyms");
}

void kernel_symbols_free(struct kernel_symbols *symbols) {
  if (!symbols) return;
  g_clear_pointer(&symbols->entries, g_array_unref);
  g_string_free(symbols->names, TRUE);
  g_free(symbols->path);
  g_free(symbols);
}

/* A line is "ADDRESS TYPE NAME", perhaps with a module. Returns false if addresses are hidden. */
static bool add_line(struct kernel_symbols *symbols, const char *line) {
  char *rest = NULL;
  struct entry entry = {g_ascii_strtoull(line, &rest, 16), (uint32_t)symbols->names->len};
  if (strlen(rest) < 4 || rest[0] != ' ' || !strchr("tTwW", rest[1])) return true;
  if (!entry.address) return false;
  const char *name = rest + 3;
  /* Half of all symbols only mark the padding before a function. */
  if (g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_")) return true;
  g_string_append_len(symbols->names, name, (gssize)strcspn(name, ". \t\n"));
  g_string_append_c(symbols->names, '\0');
  g_array_append_val(symbols->entries, entry);
  return true;
}

static int compare_entries(const void *first, const void *second) {
  const struct entry *a = first, *b = second;
  return (a->address > b->address) - (a->address < b->address);
}

static void read_symbols(struct kernel_symbols *symbols) {
  symbols->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
  FILE *file = fopen(symbols->path, "re");
  if (!file) return;
  char line[1024];
  while (fgets(line, sizeof line, file) && add_line(symbols, line)) continue;
  fclose(file);
  g_array_sort(symbols->entries, compare_entries);
}

const char *kernel_symbol(struct kernel_symbols *symbols, uint64_t address) {
  if (!symbols->entries) read_symbols(symbols);
  guint low = 0, high = symbols->entries->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(symbols->entries, struct entry, middle).address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (!low) return NULL;
  struct entry entry = g_array_index(symbols->entries, struct entry, low - 1);
  const char *name = symbols->names->str + entry.name;
  return *name && address - entry.address < LONGEST_FUNCTION_BYTES ? name : NULL;
}
