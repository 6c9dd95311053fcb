#include "runtime/languages/code_map.h"

#include "runtime/languages/functions.h"
#include "runtime/thread/thread.h"
#include "runtime/unwind/memory.h"

#include <stdlib.h>
#include <string.h>

enum { GRANULE_BITS = 11, LISTS = 1 << 15, LARGEST_CODE = 1 << 25 };

/* Code has one of these in the list of each granule that it touches. */
struct link {
  struct link *_Atomic next;
  struct code *code;
};

struct code {
  uintptr_t start, end;
  enum code_kind kind;
  size_t count;
  struct code_row *rows;
  struct code *next_retired;
  struct link links[];
};

static struct link *_Atomic buckets[LISTS];
static _Atomic uint32_t readers;
static atomic_flag writing = ATOMIC_FLAG_INIT;
static struct code *retired; /* out of the lists, but a reader may still be on it */
static enum language own_language;
static bytecode_finder *find_bytecode;

bool code_map_init(enum language language, bytecode_finder *finder) {
  own_language = language;
  if (functions_init_private()) find_bytecode = finder;
  return find_bytecode;
}

static size_t granule_count(uintptr_t start, uintptr_t end) {
  return ((end - 1) >> GRANULE_BITS) - (start >> GRANULE_BITS) + 1;
}

static struct link *_Atomic *bucket_at(uintptr_t address, size_t granules_on) {
  return &buckets[((address >> GRANULE_BITS) + granules_on) % LISTS];
}

static struct code *find_overlap(const struct link *link, uintptr_t start, uintptr_t end) {
  for (; link; link = link->next)
    if (link->code->start < end && start < link->code->end) return link->code;
  return NULL;
}

static void retire(struct code *code) {
  for (size_t i = 0; i < granule_count(code->start, code->end); i++) {
    struct link *_Atomic *place = bucket_at(code->start, i);
    while (*place != &code->links[i]) place = &(*place)->next;
    *place = code->links[i].next;
  }
  code->next_retired = retired;
  retired = code;
}

static void insert(struct code *code) {
  for (size_t i = 0; i < granule_count(code->start, code->end); i++) {
    struct link *_Atomic *bucket = bucket_at(code->start, i);
    for (struct code *old = NULL; (old = find_overlap(*bucket, code->start, code->end));)
      retire(old);
  }
  for (size_t i = 0; i < granule_count(code->start, code->end); i++) {
    struct link *_Atomic *bucket = bucket_at(code->start, i);
    code->links[i].code = code;
    code->links[i].next = *bucket;
    *bucket = &code->links[i];
  }
  while (retired && !readers) {
    struct code *unused = retired;
    retired = unused->next_retired;
    free(unused);
  }
}

void code_map_add(uintptr_t start, size_t size, enum code_kind kind, const struct code_row *rows,
                  size_t count) {
  if (!size || size > LARGEST_CODE || !count) return;
  size_t head_bytes =
      sizeof(struct code) + granule_count(start, start + size) * sizeof(struct link);
  struct code *code = malloc(head_bytes + count * sizeof *rows);
  if (!code) {
    ADD(the_stage->languages.unnamed, 1);
    return;
  }
  *code = (struct code){start, start + size, kind, count, (void *)((char *)code + head_bytes)};
  memcpy(code->rows, rows, count * sizeof *rows);
  while (atomic_flag_test_and_set(&writing)) SYSTEM(SYS_sched_yield);
  insert(code);
  atomic_flag_clear(&writing);
}

static const struct code *code_at(uintptr_t address) {
  return find_overlap(*bucket_at(address, 0), address, address + 1);
}

void code_map_move(uintptr_t from, uintptr_t to) {
  readers++;
  const struct code *code = code_at(from);
  if (code && code->start == from)
    code_map_add(to, code->end - from, code->kind, code->rows, code->count);
  readers--;
}

static void put_rows(struct frame_list *list, const struct code *code, uintptr_t address) {
  size_t low = 0, high = code->count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(code->rows[middle].offset <= address - code->start ? &low : &high) = middle;
  }
  while (low && code->rows[low - 1].offset == code->rows[low].offset) low--;
  for (; low < high; low++) frame_list_add(list, functions_publish(code->rows[low].frame));
}

uintptr_t frame_word(uintptr_t fp, int slot) {
  uintptr_t word = 0;
  return memory_read(&(struct readable){0}, fp + slot * sizeof word, &word) ? word : 0;
}

static bool put_code(struct frame_list *list, uintptr_t pc, uintptr_t fp) {
  const struct code *code = code_at(pc);
  if (!code) return false;
  uintptr_t bytecode = code->kind == CODE_INTERPRETER && find_bytecode ? find_bytecode(fp) : 0;
  const struct code *interpreted = bytecode ? code_at(bytecode) : NULL;
  put_rows(list, interpreted ?: code, interpreted ? bytecode : pc);
  return true;
}

/* From a stub with no frame, the frame pointer leads past its caller, whose address is on top of
 * the stack or still in the link register. */
static void put_skipped_caller(struct frame_list *list, const struct native_stack *native) {
  const struct unwind_start *stub = native->registers;
  const struct code *code = stub->pc_follows_a_call ? NULL : code_at(stub->pc);
  if (!code || code->kind != CODE_STUB) return;
  uintptr_t caller = stub->link ?: frame_word(stub->sp, 0);
  if (native->depth > 1 && native->registers[1].pc == caller) return;
  if (code_at(caller - 1) != code) put_code(list, caller - 1, stub->fp);
}

void code_map_translate(const struct native_stack *native, struct frame_list *list) {
  if (find_bytecode) functions_announce(own_language);
  readers++;
  for (size_t i = 0; i < native->depth; i++) {
    const struct unwind_start *own = &native->registers[i];
    if (!put_code(list, own->pc - own->pc_follows_a_call, own->fp))
      frame_list_add(list, native->frames[i]);
    else if (i == 0)
      put_skipped_caller(list, native);
  }
  readers--;
  if (native->depth == MOST_NATIVE_FRAMES) the_stage->modules.cut_stacks.too_deep++;
}
