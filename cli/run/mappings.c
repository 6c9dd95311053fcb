#include "run/mappings.h"

bool mappings_have_stage(const GArray *mappings, uint64_t inode) {
  for (guint i = 0; mappings && i < mappings->len; i++) {
    const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
    if (g_str_has_prefix(mapping->path, "/memfd:causal-stage") &&
        (!inode || mapping->inode == inode))
      return true;
  }
  return false;
}
