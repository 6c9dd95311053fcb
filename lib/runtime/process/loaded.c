#include "runtime/process/loaded.h"

#include "runtime/base/stage_change.h"
#include "runtime/sampling/perf_event.h"
#include "runtime/unwind/module_list.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#define SHORTEST_SCAN_INTERVAL (50 * MILLISECOND)
#define OPENING_PATIENCE (250 * MILLISECOND)
#define SEARCH_PATIENCE (10 * SECOND)
enum { SCAN_INTERVAL_PER_COST = 500, SMALLEST_PAGE_BYTES = 4096, WORD_BITS = 64 };

/* A module's bias plus one, or 0 if it is not loaded. */
static _Atomic uintptr_t biases[STAGE_MODULES];
static _Atomic uint32_t generation;
static _Atomic instant_ns next_scan_ns;

/* Without the loader's lock, its list may be freed as we read it, so the kernel does the reading.
 */
static long copy_safely(void *to, const void *from, size_t size) {
  struct iovec local = {to, size};
  /* A read that reaches a missing page keeps only the parts before it. */
  size_t first = SMALLEST_PAGE_BYTES - (uintptr_t)from % SMALLEST_PAGE_BYTES;
  first = first < size ? first : size;
  struct iovec remote[] = {{(void *)from, first}, {(char *)from + first, size - first}};
  return SYSTEM(SYS_process_vm_readv, SYSTEM(SYS_gettid), &local, 1, remote, 2, 0);
}

enum { MOST_SEGMENTS = 16 };
struct library_headers {
  ElfW(Ehdr) file;
  ElfW(Phdr) segments[MOST_SEGMENTS];
};

/* With its segments the kernel can name the file, which a relative name cannot after a chdir. */
static void copy_segments(struct module *module, struct library_headers *headers) {
  if (copy_safely(headers, (void *)module->bias, sizeof *headers) != sizeof *headers ||
      memcmp(headers->file.e_ident, ELFMAG, SELFMAG) != 0 ||
      headers->file.e_phoff != sizeof headers->file)
    return;
  module->segments = headers->segments;
  module->segment_count =
      headers->file.e_phnum < MOST_SEGMENTS ? headers->file.e_phnum : MOST_SEGMENTS;
}

static uint32_t number_library(const struct link_map *map) {
  char name[STAGE_PATH_BYTES] = "";
  if (copy_safely(name, map->l_name, sizeof name - 1) <= 0 || !strchr(name, '/')) return 0;
  struct module module = {.low = map->l_addr, .bias = map->l_addr, .name = name};
  struct library_headers headers = {0};
  if (name[0] != '/') copy_segments(&module, &headers);
  /* One relative name can mean two files, which then lie at two addresses. */
  module.identity = name[0] == '/' ? 0 : map->l_addr;
  for (const char *c = name; *c; c++) module.identity = stage_mix(module.identity ^ (uint8_t)*c);
  return module_list_number(&module);
}

static void set_bias(uint32_t index, uintptr_t bias_plus_one) {
  if (LOAD(biases[index]) == bias_plus_one) return;
  STORE(biases[index], bias_plus_one);
  atomic_fetch_add(&generation, 1);
}

static void note_module(uint32_t number, uintptr_t bias, uint64_t *present) {
  if (!number || number > STAGE_MODULES) return;
  uint32_t index = number - 1;
  uint8_t unasked = MODULE_UNASKED;
  atomic_compare_exchange_strong(&the_stage->sites.searches[index], &unasked, MODULE_ASKED);
  present[index / WORD_BITS] |= UINT64_C(1) << index % WORD_BITS;
  set_bias(index, bias + 1);
}

/* Returns whether it reached the end of the list. */
static bool note_libraries(uintptr_t own_bias, uint64_t *present) {
  struct link_map map = {.l_next = _r_debug.r_map};
  for (int i = 0; map.l_next && i < STAGE_MODULES; i++) {
    if (copy_safely(&map, map.l_next, sizeof map) != sizeof map) return false;
    if (map.l_addr != own_bias) note_module(number_library(&map), map.l_addr, present);
  }
  return !map.l_next && _r_debug.r_state == RT_CONSISTENT;
}

static uint32_t listed_count(void) {
  uint32_t count = LOAD(the_stage->modules.count);
  return count < STAGE_MODULES ? count : STAGE_MODULES;
}

void loaded_scan(void) {
  uint64_t present[STAGE_MODULES / WORD_BITS] = {0};
  instant_ns began_ns = clock_now();
  struct module program, profiler;
  if (!perf_event_is_safe() || !module_find((uintptr_t)loaded_scan, &profiler)) return;
  if (module_find(getauxval(AT_ENTRY), &program))
    note_module(module_list_number(&program), program.bias, present);
  bool whole = note_libraries(profiler.bias, present);
  for (uint32_t i = 0; whole && i < listed_count(); i++)
    if (!(present[i / WORD_BITS] >> i % WORD_BITS & 1)) set_bias(i, 0);
  duration_ns interval_ns = SCAN_INTERVAL_PER_COST * (clock_now() - began_ns);
  STORE(next_scan_ns, began_ns + ns_clamp(interval_ns, SHORTEST_SCAN_INTERVAL, SECOND / 4));
}

bool loaded_claim_scan(instant_ns now) {
  instant_ns due_ns = LOAD(next_scan_ns);
  return now >= due_ns && LOAD(the_stage->sites.seeks_code) &&
         atomic_compare_exchange_strong(&next_scan_ns, &due_ns, now + SECOND);
}

static bool search_is_pending(void) {
  for (uint32_t i = 0; i < listed_count(); i++)
    if (LOAD(biases[i]) && atomic_load(&the_stage->sites.searches[i]) == MODULE_ASKED) return true;
  return false;
}

void loaded_init_process(void) {
  if (!LOAD(the_stage->sites.seeks_code)) return;
  uint64_t mask = system_block_all();
  loaded_scan();
  system_set_mask(mask);
  const struct stage_experiment *experiment = &the_stage->experiment;
  instant_ns began_ns = clock_now();
  while (search_is_pending() && !LOAD(experiment->closed) &&
         clock_now() - SEARCH_PATIENCE < ns_min(began_ns, LOAD(experiment->expires_ns)))
    system_sleep(MILLISECOND);
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static uint32_t number_library_called(const char *base) {
  struct link_map map = {.l_next = _r_debug.r_map};
  for (int i = 0; map.l_next && i < STAGE_MODULES; i++) {
    char name[STAGE_PATH_BYTES] = "";
    if (copy_safely(&map, map.l_next, sizeof map) != sizeof map) return 0;
    if (copy_safely(name, map.l_name, sizeof name - 1) <= 0 || strcmp(base_name(name), base) != 0)
      continue;
    /* The name may have meant another file before. */
    struct module module = {.low = map.l_addr, .bias = map.l_addr, .name = name};
    module.identity = stage_mix((uint64_t)clock_now());
    struct library_headers headers = {0};
    copy_segments(&module, &headers);
    return module_list_number(&module);
  }
  return 0;
}

void loaded_before_deletion(const char *path) {
  if (!the_stage || LOAD(the_stage->experiment.closed) ||
      !memory_probe(&(struct readable){0}, (uintptr_t)path) || !strstr(base_name(path), ".so"))
    return;
  uint64_t mask = system_block_all();
  uint32_t number = perf_event_is_safe() ? number_library_called(base_name(path)) : 0;
  system_set_mask(mask);
  if (!number) return;
  STORE(the_stage->modules.about_to_go, number);
  instant_ns give_up_ns = clock_now() + OPENING_PATIENCE;
  while (LOAD(the_stage->modules.about_to_go) == number &&
         clock_now() < ns_min(give_up_ns, LOAD(the_stage->experiment.expires_ns)))
    system_sleep(MILLISECOND);
}

static void forget_modules(void) {
  for (uint32_t i = 0; i < STAGE_MODULES; i++) set_bias(i, 0);
  STORE(next_scan_ns, 0);
}
ON_STAGE_CHANGE(forget_modules);

uint32_t loaded_generation(void) { return atomic_load(&generation); }

uintptr_t loaded_address(code_address place) {
  uint32_t index = code_module_number(place) - 1;
  uintptr_t bias_plus_one = index < STAGE_MODULES ? LOAD(biases[index]) : 0;
  return bias_plus_one ? bias_plus_one - 1 + code_offset(place) : 0;
}

code_address loaded_place(uintptr_t address) {
  struct module module;
  if (!module_find(address, &module)) return 0;
  for (uint32_t i = 0; i < listed_count(); i++)
    if (LOAD(biases[i]) == module.bias + 1) return code_address_make(i + 1, address - module.bias);
  return 0;
}
