/* Tables that give numbers to names, or to pairs of indexes such as a parent and a label. */
#pragma once

#include <glib.h>
#include <stdint.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t)); /* a key is a pair, not a pointer to one */

static inline guint pairs_hash(const void *key) {
  return (guint)(((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static inline GHashTable *pairs_new(void) { return g_hash_table_new(pairs_hash, NULL); }

/* The pair's number. A new pair gets `next`. */
static inline uint32_t pairs_number(GHashTable *pairs, uint32_t first, uint32_t second,
                                    uint32_t next) {
  void *key = (void *)((uintptr_t)first << 32 | second);
  uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(pairs, key));
  if (!known) g_hash_table_insert(pairs, key, GUINT_TO_POINTER(next + 1));
  return known ? known - 1 : next;
}

static inline GHashTable *names_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* The name's number. A new name is copied, and gets `next`. */
static inline uint32_t names_number(GHashTable *names, const char *name, uint32_t next) {
  uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
  if (!known) g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(next + 1));
  return known ? known - 1 : next;
}
