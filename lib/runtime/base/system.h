/* System calls without libc: they leave errno alone, are not cancellation points, and reach no
 * wrapper, ours or a sanitizer's. A failure is a negative errno. So is a call that a seccomp filter
 * forbids, which is never made. */
#pragma once

#include "common/units.h"

#include <stdint.h>
#include <sys/syscall.h>

static inline long system_call6(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
#else
#error "causal supports x86-64 and arm64"
#endif
}

/* Set under a seccomp filter. Returns a negative errno if the call must not be made, else 0. */
typedef long system_gate_function(long number, long a, long b, long c, long d, long e, long f);
__attribute__((weak, visibility("hidden"))) system_gate_function *volatile system_gate;

static inline long system_refusal(long number, long a, long b, long c, long d, long e, long f) {
  system_gate_function *gate = system_gate;
  return __builtin_expect(!gate, 1) ? 0 : gate(number, a, b, c, d, e, f);
}

static inline long system_call_gated(long number, long a, long b, long c, long d, long e, long f) {
  return system_refusal(number, a, b, c, d, e, f) ?: system_call6(number, a, b, c, d, e, f);
}

#define SYSTEM_PADDED(function, number, a, b, c, d, e, f, ...)                                     \
  function(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSTEM(...) SYSTEM_PADDED(system_call_gated, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_ALLOWS(...) (!SYSTEM_PADDED(system_refusal, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* The mapping, or NULL. */
static inline void *system_map(unsigned long size, int protection, int flags, long descriptor) {
  long address = SYSTEM(SYS_mmap, 0, size, protection, flags, descriptor, 0);
  return address < 0 && address > -4096 ? (void *)0 : (void *)address;
}

/* Returns the mask that was in force. */
static inline uint64_t system_set_mask(uint64_t mask) {
  enum { SET_MASK = 2 };
  uint64_t before = 0;
  SYSTEM(SYS_rt_sigprocmask, SET_MASK, &mask, &before, sizeof mask);
  return before;
}

static inline uint64_t system_block_all(void) { return system_set_mask(~UINT64_C(0)); }

/* A signal ends it early. */
static inline void system_sleep(duration_ns length_ns) {
  struct timespec length = ns_to_timespec(length_ns);
  SYSTEM(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, NULL);
}

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define EXPORTED __attribute__((visibility("default")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
