/* Progress points for causal, the causal profiler. For C and C++; needs no link flag.
 * Without the profiler, each macro costs one predictable branch.
 * Define CAUSAL_DISABLE to compile them all away. SPDX-License-Identifier: MIT */
#ifndef CAUSAL_H
#define CAUSAL_H

#include <stdint.h>

/* A unit of work is done. Names must be string constants. */
#define CAUSAL_PROGRESS CAUSAL_PROGRESS_NAMED(__FILE__ ":" CAUSAL_TEXT_(__LINE__))
#define CAUSAL_PROGRESS_NAMED(name) CAUSAL_AT_SITE_(visit, name)

/* A request begins, or ends. The two may be in different threads or processes. */
#define CAUSAL_BEGIN(name) CAUSAL_AT_SITE_(begin, name)
#define CAUSAL_END(name) CAUSAL_AT_SITE_(end, name)

/* Mark a hand-made wait, such as a spin loop, and the store that is about to end one. */
#define CAUSAL_WAIT_BEGIN() CAUSAL_CALL_(wait_begin())
#define CAUSAL_WAIT_END() CAUSAL_CALL_(wait_end())
#define CAUSAL_WAKE() CAUSAL_CALL_(wake())

/* A flow follows one request through queues, threads and processes. Copy it freely. */
typedef uint64_t causal_flow;

/* An expression that gives a new flow, running in this thread; 0 without the profiler. */
#define CAUSAL_FLOW_BEGIN(name) (CAUSAL_ACTIVE_ ? causal_hooks_->flow_begin(name) : 0)
/* A continuation of the flow starts running here. */
#define CAUSAL_FLOW_STEP(flow, name) CAUSAL_CALL_(flow_step(flow, name))
/* The flow is queued, or waits. */
#define CAUSAL_FLOW_SUSPEND(flow) CAUSAL_CALL_(flow_suspend(flow))
#define CAUSAL_FLOW_END(flow) CAUSAL_CALL_(flow_end(flow))

/* What follows is how the macros work. Names that end in an underscore are not for direct use. */

/* What libcausal.so exports as `causal_hooks_v1`. Members are only ever added at the end.
 * `site` starts as 0, and is where the profiler remembers which point the name means. */
struct causal_hooks {
  uint64_t size;
  void (*visit)(uint32_t *site, const char *name);
  void (*begin)(uint32_t *site, const char *name);
  void (*end)(uint32_t *site, const char *name);
  void (*wait_begin)(void);
  void (*wait_end)(void);
  void (*wake)(void);
  causal_flow (*flow_begin)(const char *name);
  void (*flow_step)(causal_flow flow, const char *name);
  void (*flow_suspend)(causal_flow flow);
  void (*flow_end)(causal_flow flow);
};

#define CAUSAL_QUOTE_(text) #text
#define CAUSAL_TEXT_(macro) CAUSAL_QUOTE_(macro)

#define CAUSAL_CALL_(call)                                                                         \
  do {                                                                                             \
    if (CAUSAL_ACTIVE_) causal_hooks_->call;                                                       \
  } while (0)

#define CAUSAL_AT_SITE_(hook, name)                                                                \
  do {                                                                                             \
    static uint32_t causal_site_;                                                                  \
    CAUSAL_CALL_(hook(&causal_site_, name));                                                       \
  } while (0)

#ifdef __cplusplus
extern "C" {
#endif

/* One per executable or library, however many files include this header. */
extern const struct causal_hooks *causal_hooks_ __attribute__((visibility("hidden")));
__attribute__((weak)) const struct causal_hooks *causal_hooks_;

#ifdef __cplusplus
}
#endif

#ifdef CAUSAL_DISABLE
#define CAUSAL_ACTIVE_ 0
#else
#define CAUSAL_ACTIVE_ __builtin_expect(!!causal_hooks_, 0)

#include <dlfcn.h>
#include <errno.h>

/* Looking for the profiler at load time keeps the macros safe in signal handlers. */
__attribute__((constructor(101))) static void causal_connect_(void) {
  int saved_errno = errno;
#ifdef __cplusplus
  causal_hooks_ = static_cast<const causal_hooks *>(dlsym(RTLD_DEFAULT, "causal_hooks_v1"));
#else
  causal_hooks_ = (const struct causal_hooks *)dlsym((void *)0, "causal_hooks_v1");
#endif
  if (!causal_hooks_) dlerror();
  errno = saved_errno;
}
#endif

#endif
