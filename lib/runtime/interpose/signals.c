/* The current ways to set a handler, a mask or an alternate stack, or to wait for a signal. */
#include "runtime/interpose/wrapper.h"

#include "runtime/interpose/limits.h"
#include "runtime/interpose/signals.h"
#include "runtime/sampling/sampler.h"
#include "runtime/signals/signals.h"
#include "runtime/signals/stack.h"

WRAPPER(int, sigaction, (int number, const struct sigaction *wanted, struct sigaction *before)) {
  return signals_change_action(REAL(sigaction), number, wanted, before);
}

WRAPPER(int, pthread_sigmask, (int how, const sigset_t *wanted, sigset_t *before)) {
  return signals_change_mask(REAL(pthread_sigmask), how, wanted, before);
}

WRAPPER(int, sigprocmask, (int how, const sigset_t *wanted, sigset_t *before)) {
  return signals_change_mask(REAL(sigprocmask), how, wanted, before);
}

WRAPPER(int, sigaltstack, (const stack_t *wanted, stack_t *before)) {
  int result = signal_stack_change(wanted, before);
  if (result < 0) errno = -result;
  return result < 0 ? -1 : 0;
}

long set_kernel_trap_action(const struct kernel_action *wanted, struct kernel_action *before) {
  struct sigaction action = {0};
  struct sigaction last;
  if (wanted)
    action = (struct sigaction){.sa_handler = wanted->handler,
                                .sa_flags = (int)wanted->flags,
                                .sa_restorer = wanted->restorer,
                                .sa_mask = {{wanted->mask}}};
  if (signals_change_action(REAL(sigaction), SAMPLE_SIGNAL, wanted ? &action : NULL, &last) != 0)
    return -1;
  if (before)
    *before = (struct kernel_action){last.sa_handler, (unsigned)last.sa_flags, last.sa_restorer,
                                     last.sa_mask.__val[0]};
  return 0;
}

/* A handler for crashes raises its signal again while that is blocked. */
WRAPPER(int, raise, (int number)) {
  if (number == SAMPLE_SIGNAL) signals_make_way_if_blocked();
  return WITH_ALLOWANCE(REAL(raise)(number), result != 0 && errno == EAGAIN);
}

WRAPPER(int, sigpending, (sigset_t * pending)) {
  int result = REAL(sigpending)(pending);
  if (result != 0 || !the_stage || !(pending->__val[0] & SAMPLE_BIT)) return result;
  /* If we asked the kernel again, the next sample could be there already. */
  if (!signals_drop_pending_samples()) pending->__val[0] &= ~SAMPLE_BIT;
  return result;
}

WRAPPER(int, sigsuspend, (const sigset_t *mask)) {
  COUNT_CALL(sigsuspend);
  struct call call = {CALL_SITE, CALL_WAIT};
  struct thread *thread = call_open(&call);
  int result = UNDER_MASK(mask, REAL(sigsuspend)(mask));
  call_close(thread, &call);
  return result;
}

WRAPPER(int, pselect,
        (int count, void *readers, void *writers, void *exceptions, const struct timespec *timeout,
         const sigset_t *mask)) {
  COUNT_CALL(pselect);
  struct call call = {CALL_SITE, CALL_RECEIVE, 0, REAL(pselect)};
  struct thread *thread = call_open(&call);
  int result = UNDER_MASK(mask, REAL(pselect)(count, readers, writers, exceptions, timeout, mask));
  if (!result) call.kind = CALL_SLEEP;
  call_close(thread, &call);
  return result;
}

static int await_signal(const void *site, const sigset_t *set, siginfo_t *info,
                        const struct timespec *timeout);

WRAPPER(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *timeout)) {
  COUNT_CALL(sigtimedwait);
  return await_signal(CALL_SITE, set, info, timeout);
}

/* A sample is pending only while the signal is really blocked, and then must not be seen. */
static int await_signal(const void *site, const sigset_t *set, siginfo_t *info,
                        const struct timespec *timeout) {
  struct call call = {site, CALL_WAIT};
  struct thread *thread = call_open_idle(&call);
  siginfo_t received;
  int result = 0;
  do result = REAL(sigtimedwait)(set, &received, timeout);
  while (result == SAMPLE_SIGNAL && sampler_sent(&received));
  if (result == SAMPLE_SIGNAL) signals_hide_block();
  if (result > 0 && info) *info = received;
  if (result < 0 && errno == EAGAIN) call.kind = CALL_SLEEP;
  call_close(thread, &call);
  return result;
}

WRAPPER(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info)) {
  COUNT_CALL(sigwaitinfo);
  return await_signal(CALL_SITE, set, info, NULL);
}

WRAPPER(int, sigwait, (const sigset_t *set, int *number)) {
  COUNT_CALL(sigwait);
  int saved_errno = errno, result = 0;
  do result = await_signal(CALL_SITE, set, NULL, NULL);
  while (result < 0 && errno == EINTR);
  if (result < 0) return errno;
  *number = result;
  errno = saved_errno;
  return 0;
}

__typeof__(own_sigaction) own_sigaction __attribute__((alias("sigaction")));
__typeof__(own_sigprocmask) own_sigprocmask __attribute__((alias("sigprocmask")));
__typeof__(own_sigsuspend) own_sigsuspend __attribute__((alias("sigsuspend")));
