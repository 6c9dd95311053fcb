/* New threads start inside the runtime. */
#include "runtime/interpose/wrapper.h"

#include "runtime/process/lifecycle.h"
#include "runtime/process/process.h"
#include "runtime/thread/kinds.h"

#include <threads.h>

static struct thread *prepare(void *(*routine)(void *), void *argument,
                              const pthread_attr_t *attributes, const void *site) {
  int saved_errno = errno;
  process_init();
  struct thread *prepared = lifecycle_prepare_thread(routine, argument, attributes, site);
  errno = saved_errno;
  return prepared;
}

/* A new thread can take a signal before it runs our code, so the block that it inherits must be
 * real. */
#define CREATE(prepared, attempt)                                                                  \
  ({                                                                                               \
    bool revealed = (prepared)->birth.blocks_samples && signals_reveal_block();                    \
    int created = (attempt);                                                                       \
    if (revealed) signals_hide_block();                                                            \
    created;                                                                                       \
  })

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
         void *argument)) {
  COUNT_CALL(pthread_create);
  struct thread *prepared = prepare(routine, argument, attributes, CALL_SITE);
  if (!prepared) return REAL(pthread_create)(thread, attributes, routine, argument);
  int result =
      CREATE(prepared, REAL(pthread_create)(thread, attributes, lifecycle_run_thread, prepared));
  if (result != 0) lifecycle_abandon_thread(prepared);
  return result;
}

/* A C11 routine returns an int where a POSIX one returns a pointer: the same register. */
WRAPPER(int, thrd_create, (thrd_t * thread, void *(*routine)(void *), void *argument)) {
  COUNT_CALL(thrd_create);
  struct thread *prepared = prepare(routine, argument, NULL, CALL_SITE);
  if (!prepared) return REAL(thrd_create)(thread, routine, argument);
  int result = CREATE(prepared, REAL(thrd_create)(thread, lifecycle_run_thread, prepared));
  if (result != thrd_success) lifecycle_abandon_thread(prepared);
  return result;
}

/* A thread that another waits for is part of the program's job. */
#define JOINS(name, parameters, arguments)                                                         \
  WRAPPER(int, name, parameters) {                                                                 \
    COUNT_CALL(name);                                                                              \
    struct call call = {CALL_SITE, CALL_WAIT, 0, REAL(name)};                                      \
    struct thread *thread = call_open(&call);                                                      \
    kinds_await(thread, FIRST_OF arguments);                                                       \
    int result = REAL(name) arguments;                                                             \
    kinds_await(thread, 0);                                                                        \
    call_close(thread, &call);                                                                     \
    return result;                                                                                 \
  }

JOINS(pthread_join, (pthread_t t, void **r), (t, r))
JOINS(thrd_join, (thrd_t t, int *r), (t, r))
