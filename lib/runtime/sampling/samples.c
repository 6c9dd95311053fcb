#include "runtime/sampling/samples.h"

#include "runtime/base/arch.h"
#include "runtime/delay/slowdown.h"
#include "runtime/languages/languages.h"
#include "runtime/patch/patches.h"
#include "runtime/points/poll.h"
#include "runtime/sampling/overhead.h"
#include "runtime/sampling/sampler.h"
#include "runtime/thread/kinds.h"
#include "runtime/thread/memory.h"

#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>

/* Waits are never sped up, so they can be sampled more thinly than sleeps. */
enum { WAIT_PERIODS = 8, BRIEF_WAIT_PERIODS = 32, SAMPLES_PER_NAME = 256 };
enum { COMPARED_STACK_WORDS = 16, MOST_ADDED_WEIGHTS = 2 };
/* What is left of a period after a pause has used the rest is no sample. */
#define LIGHTEST_SAMPLE (30 * MICROSECOND)
/* A real delay in lumps larger than a thread's slack would make it seem to have none. */
#define LARGEST_LUMP (400 * MICROSECOND)

static void walk(struct thread *thread, const struct unwind_start *start, size_t known) {
  struct stage_sample *sample = &thread->sample;
  size_t more =
      languages_walk(start, thread->stack, sample->frames + known, STAGE_SAMPLE_FRAMES - known);
  sample->depth = (uint16_t)(known + more);
}

static void send_sample(struct thread *thread) {
  struct stage_sample *sample = &thread->sample;
  uint32_t count = thread->sampler.samples++;
  if (count % SAMPLES_PER_NAME == 0 || count == 4) {
    SYSTEM(SYS_prctl, PR_GET_NAME, sample->head.thread_name);
    kinds_assign(thread, sample->head.thread_name);
    thread->segment.key.kind = thread->ledger.kind;
  }
  sample->head.turn = thread->timeline.turn;
  sample->head.last_outcome = thread->timeline.last_outcome;
  thread->timeline.last_outcome = 0;
  thread->timeline.sampled |= sample->head.part < PART_AGES;
  sample->head.segment = thread->segment.key;
  sample->head.pid = the_pid;
  sample->head.tid = thread->tid;
  sample->head.step = flow_current_step(&thread->flow);
  sample->head.flags = thread->flags | (kinds_is_awaited() ? FLAG_AWAITED : 0);
  thread->flags = 0;

  if (LOAD(the_stage->ring.warming)) return;
  uint64_t position = ADD(the_stage->ring.written, 1);
  uint64_t index = (position & (the_stage->settings.ring_slots - 1)) % STAGE_RING_SLOTS;
  struct stage_slot *slot = &the_stage->ring.slots[index];
  STORE(slot->position, 0);
  atomic_thread_fence(memory_order_release);
  memcpy(&slot->sample, sample,
         offsetof(struct stage_sample, frames) + sample->depth * sizeof *sample->frames);
  atomic_store_explicit(&slot->position, position + 1, memory_order_release);
}

static void adapt_sampler(struct thread *thread, bool in_call) {
  if (!sampler_adapt(thread) || in_call) return;
  timeline_settle(thread, timeline_advance(thread, true), ABSENCE_PREEMPTED);
  thread->timeline.blocks++;
}

struct absence_walk {
  struct thread *thread;
  struct unwind_start start;
  const void *function;
};

static void sample_absence(void *argument) {
  struct absence_walk *absence = argument;
  struct thread *thread = absence->thread;
  /* The call has returned, so its frame is made up. */
  struct unwind_start entry = {.pc = (uintptr_t)absence->function, .sp = absence->start.sp};
  size_t known = entry.pc ? unwind_walk(&entry, thread->stack, thread->sample.frames, 1) : 0;
  walk(thread, &absence->start, known);
  send_sample(thread);
  /* A loop that keeps step with the ticks may never meet one, and so never get its perf event. */
  if (!thread->sampler.page) adapt_sampler(thread, false);
}

void samples_add_absence(struct thread *thread, enum stage_state state, duration_ns away_ns,
                         const void *function, uintptr_t lock) {
  bool slept = state == STATE_SLEEP;
  int wait_periods = thread->sampler.runs_briefly ? BRIEF_WAIT_PERIODS : WAIT_PERIODS;
  duration_ns *unsampled_ns = slept ? &thread->timeline.slept_ns : &thread->timeline.waited_ns;
  duration_ns period_ns = ns_max(the_stage->settings.period_ns, 1) * (slept ? 1 : wait_periods);
  duration_ns weight_ns = away_ns;
  if (away_ns < period_ns) {
    /* A random remainder gives each short absence a chance in proportion to its length. */
    if (!*unsampled_ns)
      *unsampled_ns =
          (duration_ns)(stage_mix((uint64_t)thread->timeline.seen_ns) % (uint64_t)period_ns);
    *unsampled_ns += away_ns;
    if (*unsampled_ns < period_ns) return;
    *unsampled_ns -= period_ns;
    weight_ns = period_ns;
  }
  if (LOAD(the_stage->experiment.closed)) return;
  struct stage_sample *sample = &thread->sample;
  uint64_t mask = system_block_all();
  sample->head.weight_ns = weight_ns;
  sample->head.state = state;
  sample->head.part = slept ? PART_ASLEEP : PART_NONE;
  sample->head.object = lock;
  sample->kernel_depth = 0;
  thread_memory_call(thread, sample_absence, &(struct absence_walk){thread, arch_here(), function});
  system_set_mask(mask);
}

/* Whether the thread has left `frame` behind, by a jump or a cancellation that we did not see. */
static bool frame_is_gone(const struct thread *thread, uintptr_t frame, uintptr_t sp) {
  return thread->stack.low <= frame && frame < sp && sp < thread->stack.high;
}

/* A loop that does work changes its registers or, if they are spilt, the top of its stack. */
static bool state_repeats(struct thread *thread, const ucontext_t *context, uintptr_t sp) {
  if (languages_interpret()) return false;
  struct sampler *sampler = &thread->sampler;
  uint64_t hash = arch_hash_registers(context);
  uintptr_t end = sp >= thread->stack.low && sp < thread->stack.high ? thread->stack.high : sp;
  for (int i = 0; i < COMPARED_STACK_WORDS && sp + sizeof sp <= end; i++, sp += sizeof sp)
    hash = stage_mix(hash ^ *(const uintptr_t *)sp);
  bool seen = false;
  for (int i = 0; i < RECENT_REGISTERS; i++) seen |= sampler->registers[i] == hash;
  sampler->registers[sampler->samples % RECENT_REGISTERS] = hash;
  return seen;
}

static bool runs_own_code(const struct stage_sample *sample) {
  uint32_t module = sample->depth > sample->kernel_depth
                        ? code_module_number(sample->frames[sample->kernel_depth])
                        : 0;
  return module && module <= STAGE_MODULES &&
         !LOAD(the_stage->modules.entries[module - 1].out_of_scope);
}

static void credit_sample(struct thread *thread, duration_ns cpu_ns) {
  struct stage_sample_head *head = &thread->sample.head;
  const struct timeline *timeline = &thread->timeline;
  struct segment segment = thread->segment;
  duration_ns seen_cpu_ns = timeline->anchor_cpu_ns + timeline->seen_ns - timeline->anchor_ns;
  segment.age_ns += ns_max(0, cpu_ns - seen_cpu_ns);
  head->part = segment_part_now(&segment);
  if (head->part != PART_NONE) return;
  duration_ns credit_ns = credit_for_sample(the_stage, &segment, &thread->sample);
  timeline_earn(thread,
                LOAD(the_stage->experiment.slows) ? ns_min(credit_ns, LARGEST_LUMP) : credit_ns);
}

/* A delay that is given at a sample moves the next ones, and so draws them to some part of a short
 * cycle. Their time is left to the samples of later experiments. */
static void send_unless_skewed(struct thread *thread) {
  struct sampler *sampler = &thread->sampler;
  struct stage_sample_head *head = &thread->sample.head;
  if (sampler->skewed_in && sampler->skewed_in == thread->experiment) {
    sampler->withheld_ns += head->weight_ns;
    sampler->samples++;
    thread->flags &= ~(FLAG_IDLE | FLAG_SPINNING);
    return;
  }
  duration_ns weight_ns = head->weight_ns;
  head->weight_ns += ns_min(sampler->withheld_ns, MOST_ADDED_WEIGHTS * weight_ns);
  sampler->withheld_ns -= head->weight_ns - weight_ns;
  send_sample(thread);
}

/* Returns whether the thread is waiting on the CPU, and so must not be paused. */
static bool sample_running(struct thread *thread, const ucontext_t *context,
                           const struct unwind_start *start, duration_ns cpu_ns) {
  struct stage_sample_head *head = &thread->sample.head;
  head->object = 0;
  head->part = PART_NONE;
  walk(thread, start, thread->sample.kernel_depth);
  if (thread->call == CALL_POOL && runs_own_code(&thread->sample)) thread->call = CALL_NONE;
  bool known_wait = thread->call == CALL_SPIN || thread->call == CALL_POOL;
  bool in_user_code = head->state == STATE_USER && !thread->call;
  bool spinning = in_user_code && arch_at_spin_hint(context);
  if (known_wait)
    thread->flags |= FLAG_IDLE;
  else if (spinning ||
           (in_user_code && (state_repeats(thread, context, start->sp) ||
                             is_in_spin_loop(&the_stage->selection, thread->sample.frames[0]))))
    thread->flags |= FLAG_SPINNING;
  if (spinning)
    timeline_settle(thread, (struct stretch){.away_ns = head->weight_ns}, ABSENCE_WAITED);
  timeline_count_spin(thread, thread->flags & FLAG_SPINNING);
  if (!(thread->flags & (FLAG_IDLE | FLAG_SPINNING))) credit_sample(thread, cpu_ns);
  send_unless_skewed(thread);
  return known_wait || spinning;
}

struct interruption {
  struct thread *thread;
  const siginfo_t *info;
  const ucontext_t *context;
};

/* A spin brings the next sample sooner, so it holds the thread up by a part of what a sample costs.
 */
static void pay_in_handler(struct thread *thread, duration_ns handled_ns) {
  if (timeline_owed(thread) <= 0 && thread->timeline.delay_ns <= SHORTEST_DELAY) return;
  duration_ns cpu_before_ns = thread->timeline.anchor_cpu_ns;
  if (thread->sampler.page && !thread->segment.rated_ns &&
      thread->timeline.delay_ns > SHORTEST_DELAY)
    thread->sampler.skewed_in = thread->experiment;
  slowdown_pay(thread, PAUSE_BRIEFLY);
  timeline_pay(thread, PAUSE_BRIEFLY);
  duration_ns spun_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  sampler_skip(thread, spun_ns);
  if (!thread->sampler.page) return;
  duration_ns period_ns = sampler_period(thread);
  duration_ns sample_ns =
      ns_clamp(LOAD(the_stage->experiment.interrupt_ns) + handled_ns, 0, period_ns / 4);
  timeline_count_hold_up(thread, spun_ns % period_ns * sample_ns / period_ns);
}

static void handle(void *argument) {
  const struct interruption *interruption = argument;
  struct thread *thread = interruption->thread;
  struct unwind_start interrupted = unwind_start_from_signal(interruption->context);
  struct unwind_start start = patches_translate(interrupted);
  struct stage_sample *sample = &thread->sample;
  if (thread->guard && !frame_is_gone(thread, thread->guard, start.sp)) {
    duration_ns weight_ns =
        sampler_weigh(thread, interruption->info, clock_read(CLOCK_THREAD_CPUTIME_ID), sample);
    overhead_count_sample(thread, weight_ns, interrupted.pc, true);
    return;
  }
  thread_enter(thread);
  thread->pausing = false; /* in case a handler jumped out of a pause */
  instant_ns entered_ns = clock_now();
  bool scoped_call = thread->call != CALL_SPIN && thread->call != CALL_POOL;
  if (scoped_call && frame_is_gone(thread, thread->call_frame, start.sp)) {
    thread->call = CALL_NONE;
    thread->in_hot_call = false;
    thread->timeline.hot_call_ns = 0;
  }
  /* A call that has just returned knows best what its time off the CPU was. */
  bool in_call = thread->call ? scoped_call : thread->in_hot_call && timeline_may_have_left(thread);
  if (!in_call) timeline_settle_unmarked(thread, timeline_advance(thread, true));
  duration_ns cpu_ns =
      in_call ? clock_read(CLOCK_THREAD_CPUTIME_ID) : thread->timeline.anchor_cpu_ns;
  sample->head.weight_ns = sampler_weigh(thread, interruption->info, cpu_ns, sample);
  overhead_count_sample(thread, sample->head.weight_ns, interrupted.pc, false);
  sample->head.weight_ns = breakpoints_weigh(thread, interruption->context, sample->head.weight_ns);
  bool waiting = in_call;
  duration_ns handled_ns = 0;
  /* Walks that outlast the period would otherwise follow each other, and the program never run. */
  if (sample->head.weight_ns >= LIGHTEST_SAMPLE && cpu_ns >= thread->sampler.next_walk_cpu_ns) {
    waiting |= sample_running(thread, interruption->context, &start, cpu_ns);
    instant_ns now = clock_now();
    /* A long sample may have been preempted, which only the slower clock can tell. */
    bool was_long = now - entered_ns > sample->head.weight_ns / 8;
    handled_ns = was_long ? clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns : now - entered_ns;
    ADD(the_stage->status.sampling_ns, handled_ns);
    thread->sampler.next_walk_cpu_ns = cpu_ns + 2 * handled_ns;
    if (!in_call) thread->segment.sampling_ns += now - thread->timeline.seen_ns;
  }
  if (LOAD(the_stage->experiment.closed)) {
    sampler_stop(thread);
    breakpoints_stop(thread);
  } else {
    adapt_sampler(thread, in_call);
  }
  if (!waiting && !thread->call) {
    points_poll(thread);
    pay_in_handler(thread, handled_ns);
    timeline_forecast(thread, 0);
  }
  thread_leave(thread);
}

void samples_on_signal(const siginfo_t *info, const ucontext_t *context) {
  struct thread *thread = current_thread;
  if (thread && thread->active)
    thread_memory_call(thread, handle, &(struct interruption){thread, info, context});
}
