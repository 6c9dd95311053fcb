/* Ways to start and end a process that run no fork handler and no destructor. */
#include "interpose/wrapper.h"

#include "runtime/exec.h"
#include "runtime/lifecycle.h"

#include <spawn.h>

#define SPAWNS(name)                                                                               \
  WRAPPER(int, name,                                                                               \
          (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,               \
           const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)) {           \
    COUNT_CALL(name);                                                                              \
    struct call call = {CALL_SITE, CALL_WAIT};                                                     \
    struct thread *thread = call_open_always(&call);                                               \
    struct bequest bequest = signals_bequeath();                                                   \
    int result = REAL(name)(pid, path, actions, attributes, argv, envp);                           \
    signals_reclaim(bequest);                                                                      \
    if (result == 0) exec_check_environment(envp);                                                 \
    call_close(thread, &call);                                                                     \
    return result;                                                                                 \
  }

SPAWNS(posix_spawn)
SPAWNS(posix_spawnp)

#define EXITS(name)                                                                                \
  WRAPPER(void, name, (int status)) {                                                              \
    lifecycle_settle_before_exit();                                                                \
    REAL(name)(status);                                                                            \
  }

EXITS(_exit)
EXITS(_Exit)
