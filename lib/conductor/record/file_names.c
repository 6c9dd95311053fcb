#include "conductor/record/file_names.h"

#include <stdlib.h>

struct file_names {
  GStringChunk *strings;
  GHashTable *by_path;      /* to the name of a file that is here, or else to NULL */
  GHashTable *by_real_path; /* to the first path that led there */
  GHashTable *owners;       /* a path that is not here, to the first binary that compiled it */
  GHashTable *labelled;     /* a binary's file name, to the first that had it as a label */
};

struct file_names *file_names_new(void) {
  struct file_names *names = g_new(struct file_names, 1);
  *names = (struct file_names){g_string_chunk_new(4096), g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
                               g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new(g_str_hash, g_str_equal)};
  return names;
}

void file_names_free(struct file_names *names) {
  g_hash_table_unref(names->by_path);
  g_hash_table_unref(names->by_real_path);
  g_hash_table_unref(names->owners);
  g_hash_table_unref(names->labelled);
  g_string_chunk_free(names->strings);
  g_free(names);
}

static char *keep(struct file_names *names, const char *text) {
  return g_string_chunk_insert_const(names->strings, text);
}

static const char *name_if_here(struct file_names *names, char *path) {
  void *name = NULL;
  if (g_hash_table_lookup_extended(names->by_path, path, NULL, &name)) return name;
  char *real = *path == '/' ? realpath(path, NULL) : NULL;
  if (real) {
    name = g_hash_table_lookup(names->by_real_path, real) ?: path;
    g_hash_table_insert(names->by_real_path, real, name);
  }
  g_hash_table_insert(names->by_path, path, name);
  return name;
}

static const char *with_label(struct file_names *names, const char *label, const char *path) {
  g_autofree char *name = g_strdup_printf("{%s}/%s", label, path + (*path == '/'));
  return keep(names, name);
}

static char *label_of_binary(struct file_names *names, const char *binary) {
  g_autofree char *name = g_path_get_basename(binary);
  const char *first = g_hash_table_lookup(names->labelled, name);
  if (!first) g_hash_table_insert(names->labelled, keep(names, name), keep(names, binary));
  if (!first || !strcmp(first, binary)) return g_steal_pointer(&name);
  return g_strdelimit(g_strdup(binary), "/", '_');
}

const char *file_names_find(struct file_names *names, const struct source_frame *frame,
                            const char *binary) {
  char *path = keep(names, frame->file);
  if (frame->twin) return with_label(names, frame->twin, path);
  const char *name = name_if_here(names, path);
  if (name || !frame->is_units_own) return name ?: path;
  const char *owner = g_hash_table_lookup(names->owners, path);
  if (!owner) g_hash_table_insert(names->owners, path, keep(names, binary));
  if (!owner || !strcmp(owner, binary)) return path;
  g_autofree char *label = label_of_binary(names, binary);
  return with_label(names, label, path);
}

const char *file_name_without_label(const char *name) {
  const char *end = *name == '{' ? strstr(name, "}/") : NULL;
  return end ? end + strlen("}/") : NULL;
}
