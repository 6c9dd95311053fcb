/* Adds stacks to a run, each only once. It does not know the stacks that the run already had. */
#pragma once

#include "profile/profile.h"

struct stack_index;

struct stack_index *stack_index_new(struct run *run);
void stack_index_free(struct stack_index *index);

/* The stack in which `caller`, a stack or NO_INDEX, calls `frame`. */
uint32_t stack_index_add(struct stack_index *index, uint32_t caller, uint32_t frame);
