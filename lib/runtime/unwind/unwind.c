#include "runtime/unwind/unwind.h"

#include "runtime/base/system.h"
#include "runtime/unwind/caller_search.h"
#include "runtime/unwind/deep_tail.h"
#include "runtime/unwind/learn.h"
#include "runtime/unwind/machine.h"
#include "runtime/unwind/module_list.h"
#include "runtime/unwind/rule_cache.h"

#include <pthread.h>
#include <sys/single_threaded.h>

enum { RECENT_MODULES = 4, MOST_SKIPPED_FRAMES = 64, MOST_YIELDS = 10000 };
/* A walk looks for a remembered tail at the first depth. Without one to fill, it ends at the
 * second, and in any case at the third. */
enum { DEEP_FRAMES = 256, MOST_UNAIDED_FRAMES = 4096, MOST_FRAMES = 1 << 20 };

/* Loading libunwind doubles the cost of starting a process, so a run of many goes without. */
enum { PROCESSES_WITH_LIBUNWIND = 16 };

/* The modules met by one walk, which cannot be unloaded while their frames are on the stack. */
struct recent_modules {
  struct numbered_module {
    struct module module;
    uint32_t number;
  } entries[RECENT_MODULES];
  size_t count;
};

/* Who is inside libunwind, or keeping others out of it. */
static _Atomic enum learner { NOBODY, A_WALK, A_FORK } learner;

static THREAD_LOCAL bool forking;
/* A wait for the learner ran out. It may have been stopped, or left behind by a raw fork. */
static atomic_bool learner_is_stuck;
static struct stage_cut_stacks *cut_stacks;
static rule_finder *find_own_rule;

static bool try_to_become(enum learner wanted) {
  enum learner expected = NOBODY;
  return atomic_compare_exchange_strong(&learner, &expected, wanted);
}

/* A child forked while a walk holds one of libunwind's locks could never learn again. */
static void before_fork(void) {
  forking = true;
  for (int i = 0; i < MOST_YIELDS && !try_to_become(A_FORK) && learner != A_FORK; i++)
    SYSTEM(SYS_sched_yield);
}

void unwind_after_fork(void) {
  enum learner expected = A_FORK;
  atomic_compare_exchange_strong(&learner, &expected, NOBODY);
  forking = false;
}

static struct module executable;

void unwind_change_stage(struct stage_modules *modules) {
  module_list_init(modules);
  cut_stacks = &modules->cut_stacks;
  if (executable.high) module_list_number(&executable);
}

const char *unwind_init(struct stage_modules *modules, bool (*may_load)(void)) {
  module_init(&executable);
  unwind_change_stage(modules);
  pthread_atfork(before_fork, unwind_after_fork, unwind_after_fork);
  /* As it starts, libunwind takes two descriptors that another thread might count on. */
  bool is_worth_it = __libc_single_threaded && modules->unwinders++ < PROCESSES_WITH_LIBUNWIND;
  return is_worth_it && (!may_load || may_load()) ? learn_init() : NULL;
}

void unwind_add_rules(rule_finder *finder) { find_own_rule = finder; }

struct unwind_start unwind_start_from_signal(const ucontext_t *context) {
  struct unwind_start start = {
      .pc = context->CONTEXT_PC, .sp = context->CONTEXT_SP, .fp = context->CONTEXT_FP};
#ifdef CONTEXT_LINK
  start.link = context->CONTEXT_LINK;
#endif
  return start;
}

static const struct numbered_module *module_at(struct recent_modules *recent, uintptr_t pc) {
  for (size_t i = 0; i < recent->count && i < RECENT_MODULES; i++) {
    const struct module *module = &recent->entries[i].module;
    if (pc >= module->low && pc < module->high) return &recent->entries[i];
  }
  struct numbered_module *entry = &recent->entries[recent->count % RECENT_MODULES];
  if (!module_find(pc, &entry->module)) return NULL;
  entry->number = entry->module.is_profiler ? 0 : module_list_number(&entry->module);
  recent->count++;
  return entry;
}

/* The learner needs some microseconds, unless it has lost its core. */
static bool wait_to_learn(void) {
  for (int yields = 0; !try_to_become(A_WALK); yields++) {
    if (forking || learner_is_stuck) return false;
    if (yields == MOST_YIELDS) learner_is_stuck = true;
    SYSTEM(SYS_sched_yield);
  }
  learner_is_stuck = false;
  return true;
}

static void find_rule(const struct module *module, const struct unwind_start *frame,
                      struct frame_rule *rule) {
  uintptr_t pc = frame->pc - frame->pc_follows_a_call;
  uint64_t key = (module->identity + (pc - module->bias)) | UINT64_C(1) << 63;
  if (rule_cache_find(key, rule)) return;
  if (!wait_to_learn()) {
    rule->kind = FRAME_OUTERMOST;
    if (cut_stacks) cut_stacks->unwinder_busy++;
    return;
  }
  if (!rule_cache_find(key, rule)) {
    if (frame_is_signal_return(frame->pc))
      *rule = (struct frame_rule){.kind = FRAME_SIGNAL};
    else if (!find_own_rule || !find_own_rule(pc, rule))
      *rule = learn_frame_rule(module, pc);
    rule_cache_store(key, rule);
  }
  learner = NOBODY;
}

/* An emulator keeps its way back from signal handlers in code of no file, as a JIT does. */
static enum frame_kind kind_outside_modules(const struct unwind_start *frame) {
  bool is_signal = SIGNAL_RETURN_MAY_HAVE_NO_FILE && frame_is_signal_return(frame->pc);
  return is_signal ? FRAME_SIGNAL : FRAME_UNDESCRIBED;
}

static code_address address_of(const struct numbered_module *found, uintptr_t pc) {
  if (!found || !found->number) return code_offset(pc);
  return code_address_make(found->number, pc - found->module.bias);
}

struct walk {
  struct frame_cursor cursor;
  struct recent_modules recent;
  struct frame_list list;
  struct deep_tail *tail; /* being noted, or NULL */
  size_t skipped;
  code_address last;
};

/* Lists the frame that the cursor is in, and moves to its caller if there is one. */
static bool climb(struct walk *walk, bool last) {
  struct frame_cursor *cursor = &walk->cursor;
  uintptr_t pc = cursor->registers.pc - cursor->registers.pc_follows_a_call;
  const struct numbered_module *found = module_at(&walk->recent, pc);
  if (!found || !found->module.is_profiler) {
    walk->last = address_of(found, pc);
    bool is_new = frame_list_add(&walk->list, walk->last);
    if (walk->tail) deep_tail_note(walk->tail, cursor, walk->last, is_new);
    if (last) return false;
  } else if (++walk->skipped == MOST_SKIPPED_FRAMES) {
    return false;
  }
  struct frame_rule rule;
  if (found)
    find_rule(&found->module, &cursor->registers, &rule);
  else
    rule.kind = kind_outside_modules(&cursor->registers);
  if (!found || rule.kind != FRAME_UNDESCRIBED) return frame_cursor_step(cursor, &rule);
  bool has_caller = caller_search(cursor, find_rule) || frame_cursor_step(cursor, &rule);
  /* A program's entry point may have no tables, and rightly has no caller. */
  if (cut_stacks && !has_caller && walk->list.count <= 1) cut_stacks->no_tables++;
  return has_caller;
}

/* Returns whether it reached the end of the stack. */
static bool climb_at_most(struct walk *walk, size_t frames) {
  while (frames--)
    if (!climb(walk, false)) return true;
  return false;
}

static bool climb_deep_stack(struct walk *walk, struct unwind_bounds stack) {
  struct deep_tail *tail = deep_tail_take(stack, walk->cursor.registers.sp);
  if (!tail) return climb_at_most(walk, MOST_UNAIDED_FRAMES);
  enum tail_use use = deep_tail_reuse(tail, &walk->list, &walk->cursor, walk->last);
  if (use != TAIL_TO_WALK) return use == TAIL_HELD;
  walk->tail = tail;
  deep_tail_note(tail, &walk->cursor, walk->last, false);
  bool ended = climb_at_most(walk, MOST_FRAMES);
  deep_tail_release(tail, ended);
  return ended;
}

static void walk_init(struct walk *walk, const struct unwind_start *start,
                      struct unwind_bounds stack, code_address *frames, size_t capacity) {
  frame_cursor_init(&walk->cursor, start, stack);
  frame_list_init(&walk->list, frames, capacity);
  walk->recent.count = walk->skipped = walk->last = 0;
  walk->tail = NULL;
}

size_t unwind_walk_registers(const struct unwind_start *start, struct unwind_bounds stack,
                             code_address *frames, struct unwind_start *registers,
                             size_t capacity) {
  struct walk walk;
  walk_init(&walk, start, stack, frames, capacity);
  do registers[walk.list.count] = walk.cursor.registers;
  while (climb(&walk, walk.list.count + 1 == capacity));
  return walk.list.count;
}

size_t unwind_walk(const struct unwind_start *start, struct unwind_bounds stack,
                   code_address *frames, size_t capacity) {
  struct walk walk;
  walk_init(&walk, start, stack, frames, capacity);
  if (capacity < UNWIND_WHOLE_CAPACITY) {
    while (walk.list.count < capacity && climb(&walk, walk.list.count + 1 == capacity)) continue;
    return walk.list.count;
  }
  bool ended = climb_at_most(&walk, DEEP_FRAMES) || climb_deep_stack(&walk, stack);
  if (cut_stacks && !ended) cut_stacks->too_deep++;
  if (cut_stacks && walk.list.lost_middle) cut_stacks->lost_middle++;
  return walk.list.count;
}
