/* Walks are compared with those of the C library's backtrace, which uses GCC's unwinder. */
#include "runtime/unwind/frame_list.h"
#include "runtime/unwind/module_list.h"
#include "runtime/unwind/unwind.h"
#include "unit.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
enum { DEPTH = 128, STACK_BYTES = 256 * 1024 };

static struct stage_modules modules;
static struct unwind_bounds bounds;
static code_address frames[DEPTH];
static size_t frame_count;
static volatile sig_atomic_t walks, mismatches;
static bool compares = true;

static code_address offset_in_file(void *address) {
  struct dl_find_object found;
  uintptr_t bias = _dl_find_object(address, &found) == 0 ? found.dlfo_link_map->l_addr : 0;
  return (uintptr_t)address - bias;
}

static bool matches_backtrace(uintptr_t pc) {
  void *expected[DEPTH];
  size_t count = backtrace(expected, DEPTH);
  size_t first = 0;
  while (first < count && (uintptr_t)expected[first] != pc) first++;
  /* On arm64 the PLT has no tables, and GCC's unwinder stops there. */
  if (count - first == 1) return frame_count > 1;
  if (count - first != frame_count) return false;
  for (size_t i = 0; i < frame_count; i++)
    if (offset_in_file(expected[first + i]) - code_offset(frames[i]) > (i > 0)) return false;
  return true;
}

static void walk(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  struct unwind_start start = unwind_start_from_signal(context);
  frame_count = unwind_walk(&start, bounds, frames, DEPTH);
  mismatches += compares && !matches_backtrace(start.pc);
  walks++;
}

static void start(void) {
  ck_assert_pstr_eq(unwind_init(&modules, NULL), NULL);
  void *first_use_loads_libgcc = NULL;
  backtrace(&first_use_loads_libgcc, 1);
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  bounds = (struct unwind_bounds){(uintptr_t)low, (uintptr_t)low + size};
  struct sigaction action = {.sa_sigaction = walk, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGPROF, &action, NULL);
}

static void interrupt_every(long microseconds) {
  struct itimerval period = {{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_PROF, &period, NULL);
}

static NOINLINE int walk_here(void) {
  raise(SIGUSR1);
  KEEP_FRAME();
  return 0;
}

static const char *path_of(code_address address) {
  uint32_t number = code_module_number(address);
  return number ? modules.entries[number - 1].path : "";
}

static const char *path_ending(const char *name) {
  for (size_t i = 0; i < frame_count; i++)
    if (strstr(path_of(frames[i]), name)) return path_of(frames[i]);
  return NULL;
}

static void own_folder(char *folder) {
  ck_assert_ptr_nonnull(realpath("/proc/self/exe", folder));
  *strrchr(folder, '/') = '\0';
}

START_TEST(init_lists_the_program_and_leaves_no_trace) {
  int lowest = open("/dev/null", O_RDONLY);
  close(lowest);
  start();
  ck_assert_int_eq(open("/dev/null", O_RDONLY), lowest);
  ck_assert_int_eq(open("/dev/null", O_RDONLY), lowest + 1);
  ck_assert_ptr_null(dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD));
  char path[PATH_MAX];
  ck_assert_uint_eq(modules.count, 1);
  ck_assert_str_eq(modules.entries[0].path, realpath("/proc/self/exe", path));
  ck_assert(modules.entries[0].ready && modules.entries[0].is_executable);
  ck_assert_uint_gt(modules.entries[0].build_id_size, 0);
  start();
  ck_assert_uint_eq(modules.count, 1);
}
END_TEST

static int compare_slowly(const void *left, const void *right) {
  char text[32];
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  snprintf(text, sizeof text, "%d", *(const int *)left);
  return (int)strtol(text, NULL, 10) - *(const int *)right;
}

/* An aligned array beside one of variable size makes GCC describe the frame by expressions. */
static NOINLINE void sort_in_realigned_frame(int depth) {
  _Alignas(64) int numbers[64];
  volatile char variable[depth + 1];
  for (int i = 0; i < 64; i++) numbers[i] = i * 37 % 64;
  variable[depth] = 0;
  if (depth) sort_in_realigned_frame(depth - 1);
  qsort(numbers, 64, sizeof *numbers, compare_slowly);
  (void)variable[depth];
}

START_TEST(walks_from_any_instruction_match_backtrace) {
  start();
  interrupt_every(500);
  while (walks < 150) sort_in_realigned_frame(10);
  interrupt_every(0);
  /* Only the few instructions that realign a stack keep the caller in another register. */
  ck_assert_int_le(mismatches, 2);
}
END_TEST

static void walk_in_handler(int number) {
  (void)number;
  walk_here();
  KEEP_FRAME();
}

START_TEST(walks_leave_a_handler_on_an_alternate_stack) {
  start();
  static char stack[STACK_BYTES];
  stack_t before;
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &before);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = walk_in_handler, .sa_flags = SA_ONSTACK},
            NULL);
  walk_here();
  size_t plain_count = frame_count;
  raise(SIGUSR2);
  sigaltstack(&before, NULL);
  ck_assert_int_eq(mismatches, 0);
  ck_assert_uint_gt(frame_count, plain_count + 2);
}
END_TEST

static NOINLINE void coroutine(void) {
  walk_here();
  KEEP_FRAME();
}

START_TEST(walks_end_at_the_top_of_a_coroutine) {
  start();
  compares = false;
  size_t page = getpagesize();
  char *stack = mmap(NULL, STACK_BYTES + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE);
  static ucontext_t inside, outside;
  getcontext(&inside);
  inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  inside.uc_link = &outside;
  makecontext(&inside, coroutine, 0);
  swapcontext(&outside, &inside);
  size_t in_coroutine = 0;
  for (size_t i = 0; i < frame_count; i++)
    in_coroutine += code_offset(frames[i]) - offset_in_file(coroutine) < 32;
  ck_assert_uint_eq(in_coroutine, 1);
  ck_assert_uint_lt(frame_count, 10);
}
END_TEST

START_TEST(a_library_loaded_in_place_of_another_is_told_apart) {
  start();
  char folder[PATH_MAX];
  own_folder(folder);
  const char *names[] = {"./libunwind_plugin_256.so", "./libunwind_plugin_4096.so"};
  for (int i = 0; i < 50; i++) {
    ck_assert_int_eq(chdir(folder), 0);
    void *plugin = dlopen(names[i % 2], RTLD_NOW);
    ck_assert_msg(plugin, "%s", dlerror());
    ck_assert_int_eq(chdir("/"), 0);
    int (*call)(int (*)(void)) = dlsym(plugin, "plugin_call");
    call(walk_here);
    const char *path = path_ending(names[i % 2] + 1);
    ck_assert(path && strncmp(path, folder, strlen(folder)) == 0);
    dlclose(plugin);
  }
  ck_assert_int_eq(mismatches, 0);
  ck_assert_uint_lt(modules.count, 8);
}
END_TEST

START_TEST(walks_interrupt_the_loader) {
  start();
  compares = false;
  char folder[PATH_MAX];
  own_folder(folder);
  ck_assert_int_eq(chdir(folder), 0);
  interrupt_every(500);
  while (walks < 100) dlclose(dlopen("./libunwind_plugin_256.so", RTLD_NOW));
  interrupt_every(0);
  ck_assert_uint_gt(frame_count, 0);
}
END_TEST

START_TEST(code_without_tables_is_left_by_its_frame_pointer) {
  start();
  uintptr_t stack[6] = {0, 0, (uintptr_t)&stack[4], 0x7001, 0, 0x8001};
  struct unwind_start in_jit = {.pc = 0x6000, .sp = (uintptr_t)stack, .fp = (uintptr_t)&stack[2]};
  ck_assert_uint_eq(unwind_walk(&in_jit, bounds, frames, DEPTH), 3);
  ck_assert_mem_eq(frames, ((code_address[]){0x6000, 0x7000, 0x8000}), 3 * sizeof *frames);
  ck_assert_uint_eq(unwind_walk(&in_jit, bounds, frames, 2), 2);
}
END_TEST

#ifdef __x86_64__
/* Each raises the signal with a system call of its own, and has no tables. The second spoils the
 * frame pointer, and leaves room in which the frames of earlier calls stay. */
void assembly_leaf(long call, long process), assembly_with_room(long call, long process);
__asm__(".text\n"
        "assembly_leaf: mov %rdi, %rax; mov %rsi, %rdi; mov $10, %esi; syscall; ret\n"
        ".skip 4096\n"
        "assembly_with_room: push %rbx; push %rbp; sub $408, %rsp; mov %rsi, %rbp\n"
        "  mov %rdi, %rax; mov %rsi, %rdi; mov $10, %esi; syscall\n"
        "  add $408, %rsp; pop %rbp; pop %rbx; ret\n");

static NOINLINE void leave_stale_frame(long call, long process) {
  volatile char room[64] = {0};
  assembly_leaf(call, process);
  (void)room[0];
}

/* The array makes its tables rest on the frame pointer. */
static NOINLINE void call_in_turn(void (*volatile *callees)(long, long), int count, long process) {
  volatile char room[count];
  for (int i = 0; i < count; i++) callees[i](SYS_kill, process);
  room[0] = 0;
  (void)room[0];
}

static code_address true_caller;

/* By the name that AddressSanitizer does not stand in front of, with a frame of its own. */
int plain_backtrace(void **callers, int room) __asm__("__backtrace");

static NOINLINE void count_callers(long call, long process) {
  (void)call, (void)process;
  void *callers[DEPTH];
  frame_count = plain_backtrace(callers, DEPTH);
  true_caller = offset_in_file(callers[1]) - 1;
}
#endif

START_TEST(assembly_without_tables_or_frame_pointer_keeps_its_callers) {
#ifdef __x86_64__
  start();
  compares = false;
  void (*volatile callees[][2])(long, long) = {{count_callers, count_callers},
                                               {assembly_leaf, assembly_leaf},
                                               {leave_stale_frame, assembly_with_room}};
  size_t counts[3];
  for (int i = 0; i < 3; i++) {
    call_in_turn(callees[i], 2 - (walks < 0), getpid());
    counts[i] = frame_count;
  }
  ck_assert_uint_eq(counts[1], counts[0]);
  ck_assert_uint_eq(counts[2], counts[0]);
  ck_assert_uint_eq(code_offset(frames[1]), true_caller);
  ck_assert_uint_eq(modules.cut_stacks.no_tables, 0);
#endif
}
END_TEST

START_TEST(random_registers_and_stacks_never_fault) {
  start();
  enum { WORDS = 512 };
  size_t page = getpagesize();
  uintptr_t *stack = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack, page, PROT_READ | PROT_WRITE);
  stack += page / sizeof *stack - WORDS;
  struct dl_find_object libc;
  _dl_find_object(getpagesize, &libc);
  uintptr_t code = (uintptr_t)libc.dlfo_map_start;
  uintptr_t code_bytes = (uintptr_t)libc.dlfo_map_end - code;
  srandom(1);
  for (int round = 0; round < 3000; round++) {
    for (int i = 0; i < WORDS; i++)
      stack[i] = random() % 4 ? code + random() % code_bytes : (uintptr_t)stack + random() % 8192;
    struct unwind_start wild = {.pc = code + random() % code_bytes,
                                .sp = (uintptr_t)stack + random() % 1024 * 8,
                                .fp = stack[0]};
    if (unwind_walk(&wild, bounds, frames, DEPTH) == 0) ck_abort();
  }
}
END_TEST

START_TEST(a_full_list_leaves_modules_unnumbered) {
  start();
  modules.count = STAGE_MODULES;
  compares = false;
  walk_here();
  ck_assert_uint_eq(code_module_number(frames[0]), 0);
  ck_assert_ptr_nonnull(path_ending("test_unwind"));
}
END_TEST

static NOINLINE int recurse(int depth) {
  int result = depth ? recurse(depth - 1) : walk_here();
  KEEP_FRAME();
  return result;
}

/* A sanitizer would make these two longer than walk_met allows. */
#define SHORT NOINLINE __attribute__((no_sanitize("address", "undefined")))

static SHORT void recurse_from_here(int depth) {
  recurse(depth);
  KEEP_FRAME();
}

static SHORT void recurse_from_there(int depth) {
  recurse(depth + 1);
  KEEP_FRAME();
}

static bool walk_met(void (*function)(int)) {
  enum { FUNCTION_BYTES = 16 };
  for (size_t i = 0; i < frame_count; i++)
    if (code_offset(frames[i]) - offset_in_file((void *)function) < FUNCTION_BYTES &&
        strstr(path_of(frames[i]), "test_unwind"))
      return true;
  return false;
}

START_TEST(a_deep_stack_keeps_its_own_callers) {
  static const int depths[] = {130, 300, 50000, 50000, 20000, 300, 60000};
  start();
  compares = false;
  unsigned seed = 1;
  for (int round = 0; round < 100; round++) {
    bool here = rand_r(&seed) % 2;
    (here ? recurse_from_here : recurse_from_there)(depths[rand_r(&seed) % 7]);
    ck_assert(walk_met(recurse_from_here) == here && walk_met(recurse_from_there) == !here);
  }
  ck_assert_uint_eq(modules.cut_stacks.too_deep + modules.cut_stacks.lost_middle, 0);
}
END_TEST

START_TEST(deep_callers_that_keep_changing_are_guessed_and_counted) {
  enum { ROUNDS = 200 };
  start();
  compares = false;
  uint64_t wrong = 0;
  for (int round = 0; round < ROUNDS; round++) {
    (round % 2 ? recurse_from_here : recurse_from_there)(60000);
    ck_assert(walk_met(recurse_from_here) != walk_met(recurse_from_there));
    wrong += walk_met(recurse_from_here) != round % 2;
  }
  ck_assert_uint_gt(wrong, 0);
  ck_assert_uint_eq(modules.cut_stacks.too_deep, wrong);
}
END_TEST

START_TEST(a_deep_stack_of_unknown_bounds_is_cut_and_counted) {
  start();
  compares = false;
  bounds = (struct unwind_bounds){0};
  recurse_from_here(3000);
  ck_assert(walk_met(recurse_from_here));
  recurse_from_here(10000);
  ck_assert_uint_eq(modules.cut_stacks.too_deep, 1);
}
END_TEST

START_TEST(too_many_different_frames_lose_the_middle_but_not_a_librarys_caller) {
  struct frame_list list;
  frame_list_init(&list, frames, DEPTH);
  for (uint64_t i = 1; i <= 1000; i++) frame_list_add(&list, code_address_make(1 + (i > 500), i));
  ck_assert(list.lost_middle && list.count == DEPTH);
  ck_assert_uint_eq(code_offset(frames[0]), 1);
  ck_assert_uint_eq(code_offset(frames[DEPTH - 1]), 1000);
  size_t caller = 0;
  while (code_module_number(frames[caller]) == 1) caller++;
  ck_assert_uint_eq(code_offset(frames[caller]), 501);
}
END_TEST

enum { RACERS = 8 };
static pthread_barrier_t starting_line;

static void *walk_at_once(void *count) {
  code_address own[DEPTH];
  ucontext_t context;
  pthread_barrier_wait(&starting_line);
  getcontext(&context);
  struct unwind_start here = unwind_start_from_signal(&context);
  *(size_t *)count = unwind_walk(&here, (struct unwind_bounds){0}, own, DEPTH);
  return NULL;
}

START_TEST(threads_that_learn_at_once_get_whole_stacks_or_are_counted) {
  pthread_t threads[RACERS];
  size_t counts[RACERS], cut = 0;
  start();
  pthread_barrier_init(&starting_line, NULL, RACERS);
  for (int i = 0; i < RACERS; i++) pthread_create(&threads[i], NULL, walk_at_once, &counts[i]);
  for (int i = 0; i < RACERS; i++) {
    pthread_join(threads[i], NULL);
    cut += counts[i] < 3;
  }
  ck_assert_uint_le(cut, modules.cut_stacks.unwinder_busy);
}
END_TEST

START_TEST(thousands_of_binaries_get_numbers_of_their_own) {
  start();
  for (uint32_t i = 0; i < 2 * 3000; i++) {
    char name[32];
    snprintf(name, sizeof name, "/lib%u.so", i % 3000);
    struct module module = {.identity = (i + 1) * UINT64_C(0x9e3779b97f4a7c15), .name = name};
    ck_assert_uint_eq(module_list_number(&module), 2 + i % 3000);
  }
}
END_TEST

UNIT_MAIN("unwind", deep_callers_that_keep_changing_are_guessed_and_counted,
          threads_that_learn_at_once_get_whole_stacks_or_are_counted,
          thousands_of_binaries_get_numbers_of_their_own, a_deep_stack_keeps_its_own_callers,
          a_deep_stack_of_unknown_bounds_is_cut_and_counted,
          too_many_different_frames_lose_the_middle_but_not_a_librarys_caller,
          init_lists_the_program_and_leaves_no_trace, walks_from_any_instruction_match_backtrace,
          walks_leave_a_handler_on_an_alternate_stack, walks_end_at_the_top_of_a_coroutine,
          a_library_loaded_in_place_of_another_is_told_apart, walks_interrupt_the_loader,
          code_without_tables_is_left_by_its_frame_pointer, random_registers_and_stacks_never_fault,
          a_full_list_leaves_modules_unnumbered,
          assembly_without_tables_or_frame_pointer_keeps_its_callers)
