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
/* A continuation of the flow starts running here. Any step that this thread was running stops. */
#define CAUSAL_FLOW_STEP(flow, name) CAUSAL_CALL_(flow_step(flow, name))
/* The flow is queued, or waits. To fan out, say so once before queueing each branch. */
#define CAUSAL_FLOW_SUSPEND(flow) CAUSAL_CALL_(flow_suspend(flow))
/* The request is done. After a fan-out, only the last branch says so. */
#define CAUSAL_FLOW_END(flow) CAUSAL_CALL_(flow_end(flow))
/* For C++, see causal::flow_scope, causal::step_scope and causal::resume_as at the end. */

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

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
/* Inlined even without optimisation, so that each use is a place of its own in the program. */
#define CAUSAL_INLINE_ __attribute__((always_inline)) inline

namespace causal {

/* Begins a flow, and ends it when destroyed. Move it along with the request. */
class flow_scope {
public:
  CAUSAL_INLINE_ explicit flow_scope(const char *name) noexcept : flow_(CAUSAL_FLOW_BEGIN(name)) {}
  flow_scope(flow_scope &&other) noexcept : flow_(other.release()) {}
  flow_scope &operator=(flow_scope &&other) noexcept {
    causal_flow taken = other.release();
    end();
    flow_ = taken;
    return *this;
  }
  CAUSAL_INLINE_ ~flow_scope() { end(); }

  causal_flow token() const noexcept { return flow_; }

  /* Leaves CAUSAL_FLOW_END to the caller. */
  causal_flow release() noexcept {
    causal_flow flow = flow_;
    flow_ = 0;
    return flow;
  }

  CAUSAL_INLINE_ void end() noexcept {
    if (flow_) CAUSAL_FLOW_END(release());
  }

private:
  causal_flow flow_;
};

/* Starts a step, and suspends the flow when destroyed, in whichever thread that happens. */
class step_scope {
public:
  CAUSAL_INLINE_ step_scope(causal_flow flow, const char *name) noexcept : flow_(flow) {
    CAUSAL_FLOW_STEP(flow, name);
  }
  step_scope(const step_scope &) = delete;
  step_scope &operator=(const step_scope &) = delete;
  CAUSAL_INLINE_ ~step_scope() { suspend(); }

  /* Suspends the flow now instead. */
  CAUSAL_INLINE_ void suspend() noexcept {
    if (flow_) CAUSAL_FLOW_SUSPEND(flow_);
    flow_ = 0;
  }

private:
  causal_flow flow_;
};

#ifdef __cpp_impl_coroutine
template <class Awaitable> decltype(auto) awaiter_of_(Awaitable &&awaitable) {
  if constexpr (requires { static_cast<Awaitable &&>(awaitable).operator co_await(); })
    return static_cast<Awaitable &&>(awaitable).operator co_await();
  else if constexpr (requires { operator co_await(static_cast<Awaitable &&>(awaitable)); })
    return operator co_await(static_cast<Awaitable &&>(awaitable));
  else
    return static_cast<Awaitable &>(awaitable);
}

template <class Awaiter> class resumer_ {
public:
  template <class Awaitable>
  resumer_(causal_flow flow, const char *name, Awaitable &&awaitable)
      : flow_(flow), name_(name), awaiter_(awaiter_of_(static_cast<Awaitable &&>(awaitable))) {}

  bool await_ready() { return awaiter_.await_ready(); }

  /* The coroutine may be running elsewhere before the inner call returns, so that comes last. */
  template <class Handle> decltype(auto) await_suspend(Handle handle) {
    CAUSAL_FLOW_SUSPEND(flow_);
    return awaiter_.await_suspend(handle);
  }

  decltype(auto) await_resume() {
    CAUSAL_FLOW_STEP(flow_, name_);
    return awaiter_.await_resume();
  }

private:
  causal_flow flow_;
  const char *name_;
  Awaiter awaiter_;
};

/* `co_await resume_as(flow, "reply", x)` is `co_await x`, with the flow suspended meanwhile and
 * resumed as the step "reply". It borrows `x`, so await it in the same expression. */
template <class Awaitable>
[[nodiscard]] auto resume_as(causal_flow flow, const char *name, Awaitable &&awaitable) {
  using awaiter = decltype(awaiter_of_(static_cast<Awaitable &&>(awaitable)));
  return resumer_<awaiter>(flow, name, static_cast<Awaitable &&>(awaitable));
}
#endif

} /* namespace causal */
}
#endif

#endif
