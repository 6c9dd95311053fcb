#include "profile/stack_index.h"

#include "common/numbering.h"

struct stack_index {
  struct run *run;
  GHashTable *stacks;
};

struct stack_index *stack_index_new(struct run *run) {
  struct stack_index *index = g_new(struct stack_index, 1);
  *index = (struct stack_index){run, pairs_new()};
  return index;
}

void stack_index_free(struct stack_index *index) {
  g_hash_table_unref(index->stacks);
  g_free(index);
}

uint32_t stack_index_add(struct stack_index *index, uint32_t caller, uint32_t frame) {
  GArray *stacks = index->run->stacks;
  uint32_t stack = pairs_number(index->stacks, caller, frame, stacks->len);
  if (stack == stacks->len) g_array_append_vals(stacks, &(struct stack){caller, frame}, 1);
  return stack;
}
