#include "runtime/signals/mask.h"

#include "runtime/points/breakpoints.h"
#include "runtime/sampling/sampler.h"

/* A mask also changes where no wrapper sees: in siglongjmp, in setcontext, and when a handler
 * returns. But programs mostly block SIGTRAP by blocking everything, and nothing else blocks
 * SIGSTKFLT. So what is hidden is kept apart for masks with and without that marker. */
#define MARKER_BIT (UINT64_C(1) << (SIGSTKFLT - 1))

static THREAD_LOCAL struct {
  bool adopted;
  bool hides_block[2];
  bool made_way;
  long honest_child; /* the child of a vfork that has made its own mask real */
} own;

static bool *hides_block(uint64_t mask) { return &own.hides_block[!!(mask & MARKER_BIT)]; }

static uint64_t change_real_mask(int how, uint64_t signals) {
  uint64_t before = 0;
  SYSTEM(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

static uint64_t real_mask(void) { return change_real_mask(SIG_BLOCK, 0); }

/* After a real fork the thread is inactive until it has been restarted under its new number. */
bool signals_in_vfork_child(void) {
  return current_thread && current_thread->active && SYSTEM(SYS_getpid) != the_pid;
}

static struct thread *sampled_thread(void) {
  struct thread *thread = current_thread;
  return thread && thread->active && !signals_in_vfork_child() ? thread : NULL;
}

bool signals_block_is_hidden(uint64_t mask) {
  return !(mask & SAMPLE_BIT) && *hides_block(mask) &&
         !(own.honest_child && own.honest_child == SYSTEM(SYS_getpid));
}

bool signals_reveal_block(void) {
  if (!signals_block_is_hidden(real_mask())) return false;
  change_real_mask(SIG_BLOCK, SAMPLE_BIT);
  return true;
}

void signals_hide_block(void) {
  if (!*hides_block(real_mask())) return;
  signals_resume_samples();
  change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
}

uint64_t signals_adopt_mask(uint64_t mask) {
  own.adopted = true;
  *hides_block(mask) = mask & SAMPLE_BIT;
  return mask & ~SAMPLE_BIT;
}

void signals_adopt_thread(bool blocked) {
  uint64_t mask = real_mask();
  signals_adopt_mask(blocked ? mask | SAMPLE_BIT : mask);
  if (mask & SAMPLE_BIT) change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
}

bool signals_blocked_for_new_thread(const pthread_attr_t *attributes) {
  sigset_t own_mask;
  if (attributes && pthread_attr_getsigmask_np(attributes, &own_mask) == 0) return false;
  return (own.hides_block[0] || own.hides_block[1]) && signals_block_is_hidden(real_mask());
}

static uint64_t apply(int how, uint64_t mask, uint64_t signals) {
  if (how == SIG_BLOCK) return mask | signals;
  return how == SIG_UNBLOCK ? mask & ~signals : signals;
}

static bool may_change_what_is_hidden(int how, const sigset_t *wanted) {
  if (!wanted || (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)) return false;
  return wanted->__val[0] & (SAMPLE_BIT | MARKER_BIT) ||
         (how == SIG_SETMASK && (own.hides_block[0] || own.made_way));
}

/* Records what the program will believe, and returns the real mask to go with it. */
static uint64_t hide(uint64_t real_before, uint64_t believed) {
  bool blocks = believed & SAMPLE_BIT;
  /* A real block has a reason, such as a running handler, and ends by itself. */
  if (blocks && real_before & SAMPLE_BIT) return believed;
  if (*hides_block(believed) != blocks && signals_in_vfork_child()) {
    own.honest_child = SYSTEM(SYS_getpid);
    return believed;
  }
  if (own.honest_child && own.honest_child == SYSTEM(SYS_getpid)) return believed;
  own.honest_child = 0;
  *hides_block(believed) = blocks;
  signals_resume_samples();
  return believed & ~SAMPLE_BIT;
}

int signals_change_mask(sigmask_function *real, int how, const sigset_t *wanted, sigset_t *before) {
  if (!own.adopted) return real(how, wanted, before);
  if (!may_change_what_is_hidden(how, wanted)) {
    int result = real(how, wanted, before);
    if (result == 0 && before && signals_block_is_hidden(before->__val[0]))
      before->__val[0] |= SAMPLE_BIT;
    return result;
  }
  uint64_t real_before = real_mask();
  uint64_t believed = real_before | (signals_block_is_hidden(real_before) ? SAMPLE_BIT : 0);
  sigset_t after = {{hide(real_before, apply(how, believed, wanted->__val[0]))}};
  int result = real(SIG_SETMASK, &after, before);
  if (result == 0 && before) before->__val[0] |= believed & SAMPLE_BIT;
  return result;
}

uint64_t signals_pending(void) {
  uint64_t pending = 0;
  SYSTEM(SYS_rt_sigpending, &pending, sizeof pending);
  return pending;
}

void signals_send_again(const siginfo_t *info, bool to_this_thread) {
  long pid = SYSTEM(SYS_getpid);
  if (to_this_thread)
    SYSTEM(SYS_rt_tgsigqueueinfo, pid, SYSTEM(SYS_gettid), SAMPLE_SIGNAL, info);
  else if (SYSTEM(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) < 0)
    SYSTEM(SYS_kill, pid, SAMPLE_SIGNAL);
}

bool signals_drop_pending_samples(void) {
  /* One each from the timer and the perf event, and the program's for the thread and the process.
   */
  enum { MOST_PENDING = 4 };
  const uint64_t wanted = SAMPLE_BIT;
  const struct timespec no_wait = {0};
  siginfo_t taken[MOST_PENDING] = {0};
  int kept = 0;
  for (int i = 0; i < MOST_PENDING; i++) {
    if (SYSTEM(SYS_rt_sigtimedwait, &wanted, &taken[kept], &no_wait, sizeof wanted) < 0) break;
    kept += !sampler_sent(&taken[kept]);
  }
  for (int i = 0; i < kept; i++) signals_send_again(&taken[i], taken[i].si_code == SI_TKILL);
  return kept > 0;
}

void signals_make_way(void) {
  struct thread *thread = sampled_thread();
  if (!thread) return;
  uint64_t mask = system_block_all();
  own.made_way = true;
  sampler_stop(thread);
  breakpoints_stop(thread);
  if (signals_pending() & SAMPLE_BIT) signals_drop_pending_samples();
  system_set_mask(mask);
}

void signals_make_way_if_blocked(void) {
  if (real_mask() & SAMPLE_BIT) signals_make_way();
}

void signals_resume_samples(void) {
  struct thread *thread = own.made_way ? sampled_thread() : NULL;
  if (!thread) return;
  uint64_t mask = system_block_all();
  own.made_way = false;
  /* A fork since then has started them already. */
  sampler_stop(thread);
  breakpoints_stop(thread);
  sampler_start(thread);
  system_set_mask(mask);
}
