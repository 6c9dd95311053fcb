#include "formats/threshold.h"

#include "common/numbering.h"

/* Numbers the nodes by the names on their way from the root. A function's calls from different
 * lines are thus judged together, and every format is cut in the same places. */
static uint32_t *number_paths(const struct export *export) {
  g_autoptr(GHashTable) names = names_new(), paths = pairs_new();
  g_autofree uint32_t *name_of_function = g_new(uint32_t, export->functions->len);
  for (uint32_t i = 0; i < export->functions->len; i++)
    name_of_function[i] = names_number(names, EXPORT_FUNCTION(export, i)->name, i);
  uint32_t *path_of_node = g_new0(uint32_t, export->tree->nodes->len);
  for (uint32_t i = 1; i < export->tree->nodes->len; i++)
    path_of_node[i] = pairs_number(paths, path_of_node[CALLTREE_NODE(export->tree, i)->parent],
                                   name_of_function[export_function_of(export, i)], i);
  return path_of_node;
}

void threshold_apply(struct export *export, double fraction) {
  struct calltree *tree = export->tree;
  g_autofree uint32_t *path_of_node = number_paths(export);
  g_autofree duration_ns *time_of_path = g_new0(duration_ns, tree->nodes->len);
  for (uint32_t i = 0; i < tree->nodes->len; i++)
    time_of_path[path_of_node[i]] += CALLTREE_NODE(tree, i)->inclusive.time_ns;
  for (uint32_t i = 1; i < tree->nodes->len && time_of_path[0]; i++) {
    struct call_node *node = CALLTREE_NODE(tree, i);
    if (CALLTREE_NODE(tree, node->parent)->first_child == NO_INDEX)
      node->inclusive = (struct cost){0};
    else if ((double)time_of_path[path_of_node[i]] / (double)time_of_path[0] >= fraction)
      continue;
    node->self = node->inclusive;
    node->first_child = NO_INDEX;
  }
}
