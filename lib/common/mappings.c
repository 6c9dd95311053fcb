#include "common/mappings.h"

#include <stdio.h>

enum { FIELD_RANGE, FIELD_RIGHTS, FIELD_INODE = 4, FIELD_PATH, FIELDS };

static void clear_mapping(void *mapping) { g_free(((struct mapping *)mapping)->path); }

static void add_mapping(GArray *mappings, const char *line) {
  g_auto(GStrv) fields = g_strsplit(line, " ", FIELDS);
  if (g_strv_length(fields) < FIELDS) return;
  char *dash = NULL;
  /* A file's name may end in a space. */
  const char *path = g_strchug(fields[FIELD_PATH]);
  struct mapping mapping = {.low = g_ascii_strtoull(fields[FIELD_RANGE], &dash, 16),
                            .inode = g_ascii_strtoull(fields[FIELD_INODE], NULL, 10),
                            .executable = strchr(fields[FIELD_RIGHTS], 'x'),
                            .path = g_strndup(path, strcspn(path, "\n"))};
  mapping.high = g_ascii_strtoull(dash + (*dash == '-'), NULL, 16);
  g_array_append_val(mappings, mapping);
}

GArray *mappings_read(pid_t pid) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/maps", pid);
  FILE *file = fopen(path, "re");
  if (!file) return NULL;
  GArray *mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
  g_array_set_clear_func(mappings, clear_mapping);
  g_autofree char *line = NULL;
  for (size_t room = 0; getline(&line, &room, file) > 0;) add_mapping(mappings, line);
  fclose(file);
  return mappings;
}

const struct mapping *mappings_find(const GArray *mappings, uint64_t address) {
  for (guint i = 0; i < mappings->len; i++) {
    const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
    if (mapping->low <= address && address < mapping->high) return mapping;
  }
  return NULL;
}
