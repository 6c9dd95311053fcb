#include "debuginfo/files/range_map.h"
#include "debuginfo/kernel.h"
#include "debuginfo/names.h"
#include "debuginfo/scope/scope.h"
#include "debuginfo/scope/source_path.h"
#include "unit.h"

#include <glib/gstdio.h>

static void assert_new_string(char *actual, const char *expected) {
  ck_assert_pstr_eq(actual, expected);
  g_free(actual);
}

START_TEST(range_map_agrees_with_a_plain_search) {
  enum { COUNT = 40, SPAN = 200 };
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  for (int round = 0; round < 50; round++) {
    struct range_map map = {0};
    uint64_t lows[COUNT], highs[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
      lows[i] = g_rand_int_range(chance, 0, SPAN);
      highs[i] = lows[i] + g_rand_int_range(chance, 0, 30);
      range_map_add(&map, lows[i], highs[i], i);
    }
    range_map_seal(&map);
    for (uint64_t address = 0; address < SPAN; address++) {
      uint32_t best = NO_INDEX;
      for (uint32_t i = 0; i < COUNT; i++)
        if (lows[i] <= address && address < highs[i] && (best == NO_INDEX || lows[i] >= lows[best]))
          best = i;
      ck_assert_uint_eq(range_map_find(&map, address), best);
    }
    range_map_finish(&map);
  }
}

START_TEST(standard_libraries_are_out_of_scope) {
  ck_assert(scope_has_source(NULL, "/home/me/include/list.h"));
  ck_assert(scope_has_source(NULL, "src/main.c"));
  ck_assert(!scope_has_source(NULL, "/usr/include/x86_64-linux-gnu/bits/stdio2.h"));
  ck_assert(!scope_has_source(NULL, "/opt/env/include/c++/13/bits/stl_algo.h"));
  ck_assert(!scope_has_source(NULL, "/usr/lib/llvm-14/lib/clang/14/include/emmintrin.h"));
  ck_assert(!scope_has_source(NULL, "/rustc/5980/library/core/src/iter/mod.rs"));
  ck_assert(!scope_has_source(NULL, "/home/me/.cargo/registry/src/index-1/itoa-1.0.0/src/lib.rs"));
  ck_assert(!scope_has_source(NULL, "/usr/local/cargo/git/checkouts/itoa-1/0a1b/src/lib.rs"));
  ck_assert(scope_has_source(NULL, "/home/me/registry/src/main.rs"));
  ck_assert(!scope_has_source(NULL, "/home/me/<built-in>"));
  ck_assert(!scope_has_source(NULL, NULL));
  ck_assert(scope_has_binary(NULL, "/usr/lib/postgresql/bin/postgres", true));
  ck_assert(scope_has_binary(NULL, "/opt/env/lib/libcrypto.so.3", false));
  ck_assert(!scope_has_binary(NULL, "/opt/env/lib/libstdc++.so.6", false));
  ck_assert(!scope_has_binary(NULL, "/usr/lib/x86_64-linux-gnu/libz.so.1", false));
  ck_assert(!scope_has_binary(NULL, "[vdso]", false));
}

START_TEST(patterns_match_whole_paths) {
  const char *const sources[] = {"/usr/include/%", "*/a*b.c", NULL};
  ck_assert(scope_has_source(sources, "/usr/include/stdio.h"));
  ck_assert(scope_has_source(sources, "/x/ab.cab.c"));
  ck_assert(!scope_has_source(sources, "/x/ab.cc"));
  const char *const binaries[] = {"MAIN", "%/libz.so%", NULL};
  ck_assert(scope_has_binary(binaries, "/bin/app", true));
  ck_assert(scope_has_binary(binaries, "/lib/libz.so", false));
  ck_assert(!scope_has_binary(binaries, "/opt/libmine.so", false));
  ck_assert(!scope_has_binary(binaries + 1, "/bin/app", true));
  ck_assert(path_ends_with("/src/main.c", "src/main.c") && path_ends_with("main.c", "main.c"));
  ck_assert(!path_ends_with("/src/domain.c", "main.c") && !path_ends_with("a.c", "/b/a.c"));
}

START_TEST(paths_are_joined_and_mapped) {
  assert_new_string(source_path_join("/build/out", "../src/./a.c"), "/build/src/a.c");
  assert_new_string(source_path_join("/build", "//src//a.c"), "/src/a.c");
  assert_new_string(source_path_join("./out", "../../../a.c"), "../../a.c");
  const char *const maps[] = {"/old/=/new", "/older=/second", ".=/here", NULL};
  assert_new_string(source_path_map(maps, "/old/a.c"), "/new/a.c");
  assert_new_string(source_path_map(maps, "/older/a.c"), "/second/a.c");
  assert_new_string(source_path_map(maps, "/oldest/a.c"), "/oldest/a.c");
  assert_new_string(source_path_map(maps, "src/a.c"), "/here/src/a.c");
}

START_TEST(symbols_become_names) {
  assert_new_string(name_from_symbol("parse.constprop.0.isra.0"), "parse");
  assert_new_string(name_from_symbol("memcpy@@GLIBC_2.14"), "memcpy");
  assert_new_string(name_from_symbol("_ZN4shop3payEi.cold"), "shop::pay");
  assert_new_string(name_from_symbol("_ZN5tally5total17h8f3a2b1c4d5e6f70E.llvm.12"),
                    "tally::total");
  assert_new_string(name_from_symbol("_Zbroken"), "_Zbroken");
}

static struct kernel_symbols *kernel_from(const char *listing) {
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
  ck_assert(g_file_set_contents(path, listing, -1, NULL));
  struct kernel_symbols *symbols = kernel_symbols_new_from(path);
  ck_assert_ptr_null(kernel_symbol(symbols, 1));
  g_unlink(path);
  return symbols;
}

START_TEST(kernel_addresses_have_names) {
  struct kernel_symbols *symbols = kernel_from("0000000000000000 A fixed_percpu_data\n"
                                               "ffffffffc0000000 t nft_do_chain\t[nf_tables]\n"
                                               "ffffffff81000000 T do_syscall_64\n"
                                               "ffffffff810000f0 t __pfx_copy\n"
                                               "ffffffff81000100 t copy.isra.0\n");
  ck_assert_str_eq(kernel_symbol(symbols, 0xffffffff810000ff), "do_syscall_64");
  ck_assert_str_eq(kernel_symbol(symbols, 0xffffffff81000100), "copy");
  ck_assert_str_eq(kernel_symbol(symbols, 0xffffffffc0000010), "nft_do_chain");
  ck_assert_ptr_null(kernel_symbol(symbols, 0xffffffffa0000000));
  kernel_symbols_free(symbols);
  symbols = kernel_from("0000000000000000 T hidden\n");
  ck_assert_ptr_null(kernel_symbol(symbols, 0xffffffff81000000));
  kernel_symbols_free(symbols);
}

UNIT_MAIN("debuginfo", range_map_agrees_with_a_plain_search, standard_libraries_are_out_of_scope,
          patterns_match_whole_paths, paths_are_joined_and_mapped, symbols_become_names,
          kernel_addresses_have_names)
