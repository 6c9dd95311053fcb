#include "conductor/messages/escapes.h"

#include "conductor/stage_file.h"

#define TIME_TO_JOIN SECOND

static const char *const causes[] = {
    [OBSTACLE_NONE] = "it never loaded libcausal.so. It may be static, set-user-ID or 32-bit, or "
                      "have failed to start; `causal doctor PROGRAM` says which.",
    [OBSTACLE_ENVIRONMENT] = "it was started without LD_PRELOAD or " STAGE_VARIABLE
                             " in its environment. Pass both on to it.",
    [OBSTACLE_LIBRARY] = "it could not read libcausal.so, as another user or under another root. "
                         "Install causal where it can, or start `causal run` after that change.",
    [OBSTACLE_STAGE] = "as another user or in another namespace, it could not reach the profiler. "
                       "That needs /proc, the same network namespace, and no seccomp filter of its "
                       "own. Start `causal run` after that change.",
    [OBSTACLE_CLOCK] =
        "its time namespace shifts the monotonic clock, which all processes of a run "
        "must share. Start `causal run` inside that namespace.",
    [OBSTACLE_NO_LIBC] = "it does not use libc, as with Go without cgo. Build it with "
                         "CGO_ENABLED=1 go build -ldflags=-linkmode=external."};

GPtrArray *escapes_explain(const struct stage *stage, bool last) {
  GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
  for (uint32_t obstacle = 0; obstacle < G_N_ELEMENTS(causes); obstacle++) {
    const struct stage_exec *first = NULL;
    uint32_t count = 0;
    for (int i = 0; i < STAGE_EXECS; i++) {
      const struct stage_exec *entry = &stage->execs.entries[i];
      if (atomic_load(&stage->execs.pids[i]) <= 0 || entry->obstacle != obstacle ||
          (!last && entry->began_ns > clock_now() - TIME_TO_JOIN))
        continue;
      if (!count++) first = entry;
    }
    if (!first) continue;
    g_autofree char *path = STAGE_TEXT(first->path);
    g_autofree char *others =
        count > 1 ? g_strdup_printf(" So did at least %u more.", count - 1) : g_strdup("");
    g_ptr_array_add(warnings, g_strdup_printf("%s ran unprofiled: %s%s", *path ? path : "A program",
                                              causes[obstacle], others));
  }
  return warnings;
}
