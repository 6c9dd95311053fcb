#include "debuginfo/names.h"

#include "common/demangle.h"

#include <glib.h>

static const char *const clones[] = {".constprop",  ".isra",   ".lto_priv",    ".llvm",
                                     ".localalias", ".__uniq", ".specialized", NULL};
static const char *const parts[] = {".part", ".cold", NULL};
static const char *const regions[] = {
    "._omp_fn",        "._omp_cpyfn", "._loopfn", ".omp_outlined", ".omp_outlined_debug__",
    ".omp_task_entry", NULL};
static const char *const coroutine_bodies[] = {".actor", ".resume", ".destroy", ".cleanup", NULL};

/* Where the first of `suffixes` begins, as a whole word. Rust writes "::" as "..". */
static const char *find_suffix(const char *symbol, const char *const *suffixes) {
  for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++)
    for (const char *const *suffix = suffixes; *suffix && (dot == symbol || dot[-1] != '.');
         suffix++)
      if (g_str_has_prefix(dot, *suffix) && strchr(".", dot[strlen(*suffix)])) return dot;
  return NULL;
}

char *name_from_symbol(const char *symbol) {
  const char *ends[] = {strchr(symbol, '@'), find_suffix(symbol, clones),
                        find_suffix(symbol, parts), find_suffix(symbol, regions)};
  size_t length = strlen(symbol);
  for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
    if (ends[i] && ends[i] > symbol) length = MIN(length, (size_t)(ends[i] - symbol));
  g_autofree char *bare = g_strndup(symbol, length);
  return demangle(bare) ?: g_steal_pointer(&bare);
}

bool symbol_is_outlined(const char *symbol) {
  /* clang's helpers, such as .omp.reduction.reduction_func, have no name before that. */
  return g_str_has_prefix(symbol, ".omp") || find_suffix(symbol, regions);
}

static bool is_destructor(const char *symbol, const char *ending) {
  const char *end = strstr(symbol, ending);
  if (!g_str_has_prefix(symbol, "_Z") || !end || !strchr(".", end[strlen(ending)])) return false;
  g_autofree char *name = name_from_symbol(symbol);
  return strstr(name, "::~");
}

bool symbol_is_deleting_destructor(const char *symbol) { return is_destructor(symbol, "D0Ev"); }

bool symbol_is_complete_destructor(const char *symbol) { return is_destructor(symbol, "D1Ev"); }

bool symbol_is_fragment(const char *symbol) {
  if (find_suffix(symbol, parts) || symbol_is_outlined(symbol)) return true;
  if (!g_str_has_prefix(symbol, "_Z")) return false;
  bool is_thunk = symbol[2] == 'T' && symbol[3] && strchr("hvc", symbol[3]);
  return is_thunk || find_suffix(symbol, coroutine_bodies) || symbol_is_deleting_destructor(symbol);
}
