/* Stack walks inside the profiled program, without frame pointers. */
#pragma once

#include "stage/modules.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

/* Where a walk starts. */
struct unwind_start {
  uintptr_t pc, sp, fp;
  uintptr_t link;         /* arm64's link register, or 0 */
  bool pc_follows_a_call; /* `pc` is a return address, not an interrupted instruction */
};

/* Memory known to be readable: the thread's own stack. Both are 0 if unknown. */
struct unwind_bounds {
  uintptr_t low, high;
};

/* Loads libunwind if that is worth it and `may_load` agrees or is NULL, and lists the main program.
 * Call once, outside any handler. Leaves no descriptor open. Returns NULL, or why libunwind cannot
 * be used. */
const char *unwind_init(struct stage_modules *modules, bool (*may_load)(void));

/* Lists modules afresh, in `modules`. Safe in a signal handler. */
void unwind_change_stage(struct stage_modules *modules);

/* Call in the child of a fork, where other threads' walks will never finish. */
void unwind_after_fork(void);

struct unwind_start unwind_start_from_signal(const ucontext_t *context);

/* With less room than this, a walk gives only the innermost frames. */
enum { UNWIND_WHOLE_CAPACITY = 16 };

/* Fills `frames`, innermost first, and returns how many. Return addresses are moved back by one
 * byte, into their call. Frames of libcausal.so itself are left out. A stack that does not fit is
 * shortened as frame_list.h says, and what is lost is counted on the stage.
 * Safe in a signal handler: it never allocates, faults or opens a descriptor, and waits only
 * briefly. Needs all signals blocked and 48 kB of stack, and may change errno. */
size_t unwind_walk(const struct unwind_start *start, struct unwind_bounds stack,
                   code_address *frames, size_t capacity);

/* The same, but only the innermost frames that fit, and with the registers of each. */
size_t unwind_walk_registers(const struct unwind_start *start, struct unwind_bounds stack,
                             code_address *frames, struct unwind_start *registers, size_t capacity);

/* Says how to leave the frame at `pc`, if it knows. It is asked before .eh_frame is. */
struct frame_rule;
typedef bool rule_finder(uintptr_t pc, struct frame_rule *rule);
void unwind_add_rules(rule_finder *finder);
