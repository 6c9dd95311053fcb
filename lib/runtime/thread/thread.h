/* What the runtime knows about one thread of the program.
 *
 * Rules for all code in runtime/ and interpose/: never abort the program, never write to its
 * standard output, keep errno, and neither allocate nor lock where a signal handler can reach.
 * On trouble, stop profiling, record why, and let it run. */
#pragma once

#include "runtime/base/system.h"
#include "runtime/delay/credit.h"
#include "runtime/delay/ledger.h"
#include "runtime/flows/steps.h"
#include "runtime/thread/breakpoints_state.h"
#include "runtime/unwind/unwind.h"

#include <linux/perf_event.h>
#include <pthread.h>

enum { HOT_SITES = 256, RECENT_REGISTERS = 16 };

/* What the thread is inside of. It decides what time off the CPU means. */
enum call_kind {
  CALL_NONE,
  CALL_WAKE,       /* may end another thread's wait, and does not block */
  CALL_WAIT,       /* blocks until another thread acts */
  CALL_SPIN,       /* the same, but may stay on the CPU meanwhile */
  CALL_POOL,       /* the same, in a runtime that may also hand the thread work */
  CALL_RECEIVE,    /* blocks until a descriptor is ready */
  CALL_SEND,       /* the same, and may end another thread's wait */
  CALL_READ,       /* CALL_RECEIVE or CALL_SLEEP, depending on the descriptor */
  CALL_WRITE,      /* CALL_SEND or CALL_SLEEP, depending on the descriptor */
  CALL_SLEEP,      /* blocks for a timer or a disk */
  CALL_PACED_SLEEP /* blocks until the next beat of the real clock */
};

/* The clocks, as last read. */
struct timeline {
  instant_ns seen_ns;          /* all time before this is accounted for */
  instant_ns anchor_ns;        /* when the CPU clock was read */
  duration_ns anchor_cpu_ns;   /* what it said */
  uint32_t switches;           /* the perf page's count of context switches */
  long voluntary, involuntary; /* the kernel's counts of them */
  long blocks;                 /* waits seen since those were read */
  instant_ns unseen_until_ns;  /* it waited where no wrapper saw, not long before this */
  instant_ns timing_until_ns;  /* until then it times its hot calls, since one may have waited */
  instant_ns hot_call_ns;      /* when the one that it is timing began; else 0 */
  duration_ns in_hot_calls_ns; /* what those took, since the CPU clock was read */
  bool overtime;               /* it waits on after a timeout, which pays debt */
  bool timed_out;              /* that wait, and so the thread is asleep until its debt is paid */
  uint32_t waits;              /* that took it off the CPU, ever */
  duration_ns wait_cpu_ns;     /* the CPU time that one of them usually costs */
  duration_ns overshoot_ns;    /* how late its pauses usually wake */
  duration_ns waited_ns, slept_ns; /* off the CPU, and not yet in a sample */
  duration_ns delay_ns;            /* earned in a real slowdown, and not yet given */
  bool sampled;                    /* in this segment */
  uint32_t turn;                   /* how many segments were, before this one */
  uint32_t last_outcome;           /* of the last of those, until a sample has told of it */
  duration_ns away_ns;             /* in the call that it is in */
  instant_ns woke_ns;              /* from its last long wait */
  duration_ns woke_cpu_ns;
  uint32_t spins; /* evidence that it waits by spinning */
};

struct sampler {
  int timer; /* plus one; 0 if none */
  struct perf_event_mmap_page *page;
  bool sees_kernel, perf_refused;
  _Atomic bool changing;                 /* some thread is starting or stopping one of the two */
  duration_ns period_ns;                 /* of the perf event */
  duration_ns last_cpu_ns;               /* at the last perf signal, plus pauses made in it */
  duration_ns ticked_ns, ticked_user_ns; /* the tick-counted clocks, at the last tick */
  duration_ns missed_ns;                 /* in the kernel, and not yet placed by a tick */
  duration_ns paused_ns;                 /* in the handler, since the last tick */
  duration_ns perf_from_ns;              /* the CPU time at which perf takes over from ticks */
  uint64_t registers[RECENT_REGISTERS];  /* hashes, from the last samples */
  uint32_t samples;
  bool runs_briefly;     /* it leaves the CPU so often that each time must cost next to nothing */
  bool switches_often;   /* too often for a perf event */
  uint32_t judged_waits; /* when those were last judged */
  long judged_switches;
  uint32_t skewed_in;      /* the last experiment in which delays moved its samples */
  duration_ns withheld_ns; /* the weight of such samples, not yet passed on */
  instant_ns streamed_ns;  /* when it was last seen to send messages in a stream */
  duration_ns judged_cpu_ns;
  duration_ns next_walk_cpu_ns; /* by when the program has had as much time as the last walk took */
};

/* Call sites that come too often to be worth a clock read each. */
struct hot_sites {
  uint32_t sites[HOT_SITES];
  uint8_t calls[HOT_SITES]; /* in this epoch */
  uint32_t epoch_calls;
  bool was_busy; /* in the epoch just before */
  instant_ns epoch_ns;
};

/* Lets a loop that keeps to the real clock be told from one that just sleeps. */
struct pacing {
  instant_ns deadline_ns;
  duration_ns step_ns, length_ns;
  uint32_t beats; /* evidence for a steady beat */
  instant_ns paced_until_ns;
  instant_ns expired_ns;  /* when a wait for input last timed out */
  duration_ns timeout_ns; /* after how long */
  uint32_t uneven;        /* evidence that such timeouts differ */
};

/* A busy point is reported once in `stride` visits. */
struct point_tally {
  int32_t left, stride;
  instant_ns reported_ns;
};

/* Where a new thread's virtual time starts. */
struct thread_origin {
  duration_ns settled_ns;
  instant_ns born_ns;
};

/* What a new thread is to run. */
struct birth {
  void *(*routine)(void *);
  void *argument;
  size_t stack_bytes;
  bool blocks_samples; /* as far as the program knows */
  uint32_t order;      /* among the threads that its parent started since it last waited */
  struct thread_origin origin;
};

/* All zero in the child of a fork, so that nothing of the parent's is used there. */
struct thread {
  uintptr_t guard; /* the frame of the runtime's own code, while that runs; else 0 */
  bool active;
  bool in_hot_call; /* inside a call that it skipped the work for */
  enum call_kind call;
  uintptr_t call_frame;
  int32_t tid;
  uint32_t experiment;
  uint32_t stage_number;           /* for the_follower: the stage that it was started on */
  uint32_t lineage;                /* stands for where and how it was started */
  uint32_t kind_identity;          /* that, with its name */
  uint32_t births, waits_at_birth; /* of its latest children */
  uint16_t flags;
  pthread_t awaited; /* the thread that it is joining, or 0 */
  bool visits_pending;
  volatile bool pausing; /* for an experiment; means something only while the guard is up */
  struct ledger ledger;
  struct segment segment;
  struct timeline timeline;
  struct sampler sampler;
  struct thread_breakpoints breakpoints;
  struct pacing pacing;
  struct birth birth;
  struct unwind_bounds stack;
  struct thread_flow flow;
  struct hot_sites hot;
  struct point_tally tallies[STAGE_POINTS];
  struct stage_sample sample;
};

extern struct stage *the_stage; /* NULL unless this process is profiled */
extern int32_t the_pid;         /* differs from getpid() in the child of a vfork */
extern THREAD_LOCAL struct thread *current_thread;

/* Only in a process that `causal attach` can wake. Both functions are safe in a signal handler. */
struct stage_follower {
  void (*follow)(ucontext_t *sample); /* may restart the thread; `sample` is NULL in a wrapper */
  bool (*should_rest)(struct thread *starting);
  duration_ns watch_ns; /* the CPU time between a resting thread's samples; 0 for none */
};
extern const struct stage_follower *the_follower;

static inline void thread_follow_stage(ucontext_t *sample) {
  if (UNLIKELY(the_follower)) the_follower->follow(sample);
}

/* Between two attaches a thread keeps its guard up, so that wrappers and samples pass it by. */
enum { GUARD_RESTING = 1 };
static inline bool thread_rests(const struct thread *thread) {
  return thread->guard == GUARD_RESTING;
}

/* The calling thread, unless it is not profiled or is inside the runtime already. */
static inline struct thread *thread_if_free(void) {
  struct thread *thread = current_thread;
  return LIKELY(thread && thread->active && !thread->guard) ? thread : NULL;
}

/* Between these two, samples are dropped and wrappers pass straight through. */
__attribute__((always_inline)) static inline void thread_enter(struct thread *thread) {
  thread->guard = (uintptr_t)__builtin_frame_address(0);
  atomic_signal_fence(memory_order_seq_cst);
}

static inline void thread_leave(struct thread *thread) {
  atomic_signal_fence(memory_order_seq_cst);
  thread->guard = 0;
}

static inline void note_trouble(enum stage_trouble trouble) {
  ADD(the_stage->status.troubles[trouble], 1);
}
