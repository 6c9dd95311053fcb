/* Every way to set a handler, a mask or an alternate stack, or to wait for a signal. */
#include "interpose/wrapper.h"

#include "runtime/sampler.h"
#include "runtime/signal_stack.h"
#include "runtime/signals.h"

static int as_errno(int code) {
  if (code) errno = code;
  return code ? -1 : 0;
}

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
  return as_errno(-signal_stack_change(wanted, before));
}

static sighandler_t set_trap_handler(sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, before;
  if (handler == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  if (!(flags & SA_NODEFER)) sigaddset(&action.sa_mask, SAMPLE_SIGNAL);
  return wrap_sigaction(SAMPLE_SIGNAL, &action, &before) ? SIG_ERR : before.sa_handler;
}

#define SETS_HANDLER(name, flags)                                                                  \
  WRAPPER(sighandler_t, name, (int number, sighandler_t handler)) {                                \
    return number == SAMPLE_SIGNAL ? set_trap_handler(handler, (int)(flags))                       \
                                   : REAL(name)(number, handler);                                  \
  }

SETS_HANDLER(signal, SA_RESTART)
SETS_HANDLER(bsd_signal, SA_RESTART)
SETS_HANDLER(ssignal, SA_RESTART)
SETS_HANDLER(sysv_signal, SA_RESETHAND | SA_NODEFER)
SETS_HANDLER(__sysv_signal, SA_RESETHAND | SA_NODEFER)

/* A sample is pending only while the signal is really blocked, and then must not be seen. */
WRAPPER(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *timeout)) {
  struct call call = {CALL_SITE, CALL_WAIT};
  struct thread *thread = call_open(&call);
  siginfo_t received;
  int result = 0;
  do result = REAL(sigtimedwait)(set, &received, timeout);
  while (result == SAMPLE_SIGNAL && sampler_sent(&received));
  if (result > 0 && info) *info = received;
  if (result < 0 && errno == EAGAIN) call.kind = CALL_SLEEP;
  call_close(thread, &call);
  return result;
}

WRAPPER(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info)) {
  return wrap_sigtimedwait(set, info, NULL);
}

WRAPPER(int, sigwait, (const sigset_t *set, int *number)) {
  int saved_errno = errno, result = 0;
  do result = wrap_sigtimedwait(set, NULL, NULL);
  while (result < 0 && errno == EINTR);
  if (result < 0) return errno;
  *number = result;
  errno = saved_errno;
  return 0;
}
