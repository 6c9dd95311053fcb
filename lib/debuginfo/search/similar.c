#include "debuginfo/search/similar.h"

#include "debuginfo/binary.h"
#include "debuginfo/names.h"

enum { KEPT_NAMES = 3, LONGEST_NAME = 128, SHORTEST_PART = 4 };

static void clear_name(void *similar) { g_free(((struct similar_name *)similar)->name); }

GArray *similar_names_new(void) {
  GArray *names = g_array_new(FALSE, FALSE, sizeof(struct similar_name));
  g_array_set_clear_func(names, clear_name);
  return names;
}

/* Levenshtein's, ignoring case. `b` must be shorter than LONGEST_NAME. */
static unsigned edit_distance(const char *a, const char *b) {
  unsigned row[LONGEST_NAME], length = (unsigned)strlen(b);
  for (unsigned j = 0; j <= length; j++) row[j] = j;
  for (; *a; a++) {
    unsigned diagonal = row[0]++;
    for (unsigned j = 1; j <= length; j++) {
      unsigned replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

/* A name that holds `wanted` comes after every near miss. G_MAXUINT if they are not alike. */
static unsigned distance_between(const char *name, const char *wanted) {
  const char *unqualified = strstr(wanted, "::") ? NULL : g_strrstr(name, "::");
  const char *own = unqualified ? unqualified + strlen("::") : name;
  unsigned length = (unsigned)strlen(wanted), own_length = (unsigned)strlen(own);
  unsigned tolerance = 1 + length / 5;
  if (own_length <= length + tolerance && length <= own_length + tolerance) {
    unsigned distance = edit_distance(own, wanted);
    if (distance <= tolerance) return distance;
  }
  return length >= SHORTEST_PART && strcasestr(own, wanted) ? tolerance + own_length : G_MAXUINT;
}

static void insert(GArray *names, const char *name, unsigned distance) {
  guint place = 0;
  for (guint i = 0; i < names->len; i++) {
    const struct similar_name *known = &g_array_index(names, struct similar_name, i);
    if (!strcmp(known->name, name)) return;
    place += known->distance <= distance;
  }
  g_array_insert_vals(names, place, &(struct similar_name){g_strdup(name), distance}, 1);
  g_array_set_size(names, MIN(names->len, KEPT_NAMES));
}

void similar_names_add(GArray *names, struct debuginfo *info, const char *wanted) {
  BINARY_ENTER(info);
  const GArray *symbols = binary_symbols(info)->all;
  for (guint i = 0; i < symbols->len && strlen(wanted) < LONGEST_NAME; i++) {
    const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
    if (symbol->is_resolver || symbol_is_fragment(symbol->name)) continue;
    g_autofree char *name = name_from_symbol(symbol->name);
    unsigned distance = distance_between(name, wanted);
    if (distance != G_MAXUINT) insert(names, name, distance);
  }
}
