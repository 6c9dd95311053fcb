#include "runtime/signals.h"

#include "runtime/sampler.h"
#include "runtime/samples.h"

#include <errno.h>

/* glibc's own entry, which neither our wrapper nor a sanitizer's stands in front of. */
extern sigaction_function __sigaction; /* NOLINT */

#define SAMPLE_BIT (UINT64_C(1) << (SAMPLE_SIGNAL - 1))

static bool installed;

/* The program's action. A change fills the next copy, so that a handler never sees half of one. */
enum { ACTION_COPIES = 8 };
static struct sigaction actions[ACTION_COPIES];
static _Atomic unsigned action_copies_made, action_in_force;

/* Signals whose handlers block samples only because we added that. */
static _Atomic uint64_t shielded_signals;

static THREAD_LOCAL bool adopted, program_blocks;

static bool in_vfork_child(void) {
  return SYSTEM(SYS_getpid) != the_pid && current_thread && current_thread->active;
}

static void remember_action(const struct sigaction *action) {
  unsigned copy = (ADD(action_copies_made, 1) + 1) % ACTION_COPIES;
  actions[copy] = *action;
  atomic_store(&action_in_force, copy);
}

static void change_real_mask(int how) {
  uint64_t bit = SAMPLE_BIT;
  SYSTEM(SYS_rt_sigprocmask, how, &bit, NULL, sizeof bit);
}

static void send_again(const siginfo_t *info, bool to_this_thread) {
  long pid = SYSTEM(SYS_getpid);
  if (to_this_thread)
    SYSTEM(SYS_rt_tgsigqueueinfo, pid, SYSTEM(SYS_gettid), SAMPLE_SIGNAL, info);
  else if (SYSTEM(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) < 0)
    SYSTEM(SYS_kill, pid, SAMPLE_SIGNAL);
}

static void die_by_signal(const siginfo_t *info, ucontext_t *context) {
  __sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sigdelset(&context->uc_sigmask, SAMPLE_SIGNAL);
  send_again(info, true);
}

static void call_handler(const struct sigaction *action, siginfo_t *info, ucontext_t *context) {
  if (action->sa_flags & SA_RESETHAND) remember_action(&(struct sigaction){.sa_handler = SIG_DFL});
  uint64_t mask = context->uc_sigmask.__val[0] | action->sa_mask.__val[0];
  system_set_mask(action->sa_flags & SA_NODEFER ? mask : mask | SAMPLE_BIT);
  if (action->sa_flags & SA_SIGINFO)
    action->sa_sigaction(SAMPLE_SIGNAL, info, context);
  else
    action->sa_handler(SAMPLE_SIGNAL);
}

static void deliver_to_program(siginfo_t *info, ucontext_t *context) {
  struct sigaction action = actions[atomic_load(&action_in_force)];
  bool from_instruction = info->si_code > 0; /* the kernel lets nobody block or ignore those */
  bool ignored = action.sa_handler == SIG_IGN;
  if (program_blocks && !from_instruction) {
    /* It must stay pending, so now it is really blocked, until the program changes its mask. */
    sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
    send_again(info, info->si_code == SI_TKILL);
  } else if (action.sa_handler == SIG_DFL || (from_instruction && (program_blocks || ignored))) {
    die_by_signal(info, context);
  } else if (!ignored) {
    call_handler(&action, info, context);
  }
}

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)number;
  if (!sampler_sent(info)) {
    deliver_to_program(info, context);
    return;
  }
  int saved_errno = errno;
  samples_on_signal(info, context);
  errno = saved_errno;
}

static int install(struct sigaction *before) {
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  /* Unlike sigfillset, this also blocks the signal that cancels a thread. */
  action.sa_mask.__val[0] = ~UINT64_C(0);
  return __sigaction(SAMPLE_SIGNAL, &action, before);
}

bool signals_init_process(void) {
  installed = install(&actions[0]) == 0;
  return installed;
}

void signals_adopt_thread(bool blocked) {
  uint64_t bit = SAMPLE_BIT, before = 0;
  SYSTEM(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &before, sizeof before);
  program_blocks = blocked || before & bit;
  adopted = true;
  if (before & bit) change_real_mask(SIG_UNBLOCK);
}

bool signals_blocked_for_new_thread(const pthread_attr_t *attributes) {
  sigset_t own_mask;
  return program_blocks && !(attributes && pthread_attr_getsigmask_np(attributes, &own_mask) == 0);
}

/* A handler on the program's alternate stack may have no room for a sample's frame. */
static int change_other_action(sigaction_function *real, int number, const struct sigaction *wanted,
                               struct sigaction *before) {
  uint64_t bit = UINT64_C(1) << ((unsigned)(number - 1) % 64);
  bool was_shielded = LOAD(shielded_signals) & bit;
  bool shield =
      wanted && wanted->sa_flags & SA_ONSTACK && !sigismember(&wanted->sa_mask, SAMPLE_SIGNAL);
  struct sigaction shielded;
  if (shield) {
    shielded = *wanted;
    sigaddset(&shielded.sa_mask, SAMPLE_SIGNAL);
  }
  if (real(number, shield ? &shielded : wanted, before) != 0) return -1;
  if (before && was_shielded) sigdelset(&before->sa_mask, SAMPLE_SIGNAL);
  if (wanted && shield != was_shielded && !in_vfork_child())
    atomic_fetch_xor(&shielded_signals, bit);
  return 0;
}

int signals_change_action(sigaction_function *real, int number, const struct sigaction *wanted,
                          struct sigaction *before) {
  if (!installed) return real(number, wanted, before);
  if (number != SAMPLE_SIGNAL) return change_other_action(real, number, wanted, before);
  struct sigaction last = actions[atomic_load(&action_in_force)];
  /* The child of a vfork shares our memory but not our handlers, and is never sampled. */
  if (wanted && in_vfork_child())
    __sigaction(number, wanted, NULL);
  else if (wanted)
    remember_action(wanted);
  if (before) *before = last;
  return 0;
}

int signals_change_mask(sigmask_function *real, int how, const sigset_t *wanted, sigset_t *before) {
  if (!adopted) return real(how, wanted, before);
  bool blocked_before = program_blocks, blocks = blocked_before;
  bool named = wanted && sigismember(wanted, SAMPLE_SIGNAL);
  if (wanted && how == SIG_SETMASK) blocks = named;
  if (named && (how == SIG_BLOCK || how == SIG_UNBLOCK)) blocks = how == SIG_BLOCK;
  if (blocks != blocked_before && in_vfork_child()) return real(how, wanted, before);
  sigset_t without;
  if (named && blocks) {
    without = *wanted;
    sigdelset(&without, SAMPLE_SIGNAL);
    wanted = &without;
  }
  program_blocks = blocks;
  int result = real(how, wanted, before);
  if (result == 0 && before && blocked_before) sigaddset(before, SAMPLE_SIGNAL);
  return result;
}

void signals_before_exec(void) {
  if (!installed) return;
  if (program_blocks && !in_vfork_child()) change_real_mask(SIG_BLOCK);
  if (actions[atomic_load(&action_in_force)].sa_handler == SIG_IGN)
    __sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

void signals_after_failed_exec(void) {
  if (!installed) return;
  install(NULL);
  if (program_blocks) change_real_mask(SIG_UNBLOCK);
}
