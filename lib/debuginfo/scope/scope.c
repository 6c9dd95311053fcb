#include "debuginfo/scope/scope.h"

#include "common/pattern.h"
#include "debuginfo/scope/source_path.h"

#include "debuginfo/scope/interpreters.h"
#include "debuginfo/scope/packages.h"

#include <glib.h>
#include <string.h>

static const char *const system_sources[] = {
    /* Headers of the system and of compilers, wherever those are installed. */
    "/usr/include/*", "/usr/local/include/*", "*/sysroot/usr/include/*",
    "/usr/*-linux-gnu/include/*", "*/include/c++/*", "*/lib/gcc/*", "*/lib64/gcc/*",
    "*/lib/clang/*", "*/lib64/clang/*",
    /* Runtimes that were linked in statically. */
    "*/libstdc++-v3/*", "*/libgcc/*", "*/libgfortran/*", "*/libsanitizer/*", "*/compiler-rt/lib/*",
    "*/libcxx/src/*", "*/libcxxabi/src/*", "*/sysdeps/x86_64/*", "*/sysdeps/aarch64/*",
    /* Rust's standard library, and the crates that it is built from. */
    "/rustc/*", "/rust/deps/*", "*/lib/rustlib/src/*", "/usr/src/rustc-*",
    "/build/*rustc-*/library/*", "library/std/src/*", "library/core/src/*", "library/alloc/src/*",
    /* Where package managers keep other people's code. */
    "*cargo/registry/*", "*cargo/git/checkouts/*", "*/registry/src/index.crates.io-*",
    "*/registry/src/github.com-*", "*/.conan/data/*", "*/.conan2/p/*", "*/vcpkg_installed/*",
    "*/vcpkg/installed/*", "*/vcpkg/buildtrees/*", "/nix/store/*/include/*",
    /* What extensions of Python, Node and Go are built with. */
    "*/include/python3*", "*-packages/*/include/*", "*/include/node/*", "*/runtime/cgo/*",
    /* What the compiler made up, such as <built-in>. */
    "<*>", "*/<*>", NULL};

static const char *const system_libraries[] = {"/lib/*",
                                               "/lib32/*",
                                               "/lib64/*",
                                               "/usr/lib/*",
                                               "/usr/lib32/*",
                                               "/usr/lib64/*",
                                               "/usr/*-linux-gnu/lib/*",
                                               "*/node_modules/*",
                                               "[*]",
                                               "linux-vdso.so*",
                                               NULL};

/* By file name, since toolchains and environments bring their own copies. */
static const char *const runtime_libraries[] = {"ld-linux*",
                                                "libc.so*",
                                                "libm.so*",
                                                "libmvec.so*",
                                                "libdl.so*",
                                                "librt.so*",
                                                "libpthread.so*",
                                                "libgcc_s.so*",
                                                "libatomic.so*",
                                                "libstdc++.so*",
                                                "libc++.so*",
                                                "libc++abi.so*",
                                                "libunwind.so*",
                                                "libunwind-*.so*",
                                                "libgfortran.so*",
                                                "libquadmath.so*",
                                                "libgomp.so*",
                                                "libomp.so*",
                                                "libiomp5.so*",
                                                "libstd-*.so",
                                                "libasan.so*",
                                                "libhwasan.so*",
                                                "liblsan.so*",
                                                "libtsan.so*",
                                                "libubsan.so*",
                                                "libclang_rt.*",
                                                "libcausal.so*",
                                                "libcoz.so*",
                                                NULL};

static bool matches_any(const char *const *patterns, const char *text) {
  for (; *patterns; patterns++)
    if (pattern_matches(*patterns, text)) return true;
  return false;
}

bool scope_has_source(const char *const *patterns, const char *file) {
  if (!file) return false;
  if (patterns && *patterns) return matches_any(patterns, file);
  return !matches_any(system_sources, file) && !is_go_library(file);
}

bool scope_is_runtime(const char *path) {
  const char *slash = strrchr(path, '/');
  return *path == '[' || matches_any(runtime_libraries, slash ? slash + 1 : path);
}

static bool is_users_library(const char *path) {
  g_autofree char *package = python_library_of(path);
  return !package && !is_conda_library(path) && !matches_any(system_libraries, path) &&
         !scope_is_runtime(path);
}

bool scope_has_binary(const char *const *patterns, const char *path, bool is_executable) {
  if (!patterns || !*patterns)
    return !interpreter_of_file(path) && (is_executable || is_users_library(path));
  for (; *patterns; patterns++)
    if (!strcmp(*patterns, "MAIN") ? is_executable : pattern_matches(*patterns, path)) return true;
  return false;
}

bool path_ends_with(const char *path, const char *suffix) {
  size_t path_length = strlen(path), suffix_length = strlen(suffix);
  if (!suffix_length || suffix_length > path_length) return false;
  const char *tail = path + path_length - suffix_length;
  return !strcmp(tail, suffix) && (tail == path || tail[-1] == '/');
}

bool path_has_name(const char *path, const char *name) {
  if (path_ends_with(path, name)) return true;
  const char *slash = strrchr(name, '/');
  return slash && *path == '/' && path_ends_with(path, slash + 1) &&
         paths_lead_to_one_file(path, name);
}
