#include "attach/inject.h"

#include "attach/refusals.h"
#include "attach/safe_point.h"
#include "attach/status.h"
#include "common/error.h"
#include "run/install_paths.h"
#include "run/mappings.h"
#include "stage/attach.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each stop starts a sleeper's timeout afresh, so sleepers are looked at seldom. */
#define SLEEPER_INTERVAL (250 * MILLISECOND)
enum { RETRY_MICROSECONDS = 500, NUDGE_ATTEMPTS = 4 };

struct injection {
  pid_t pid;
  struct remote_call call;
  const GArray *nudged; /* of pid_t; NULL to load the library */
  duration_ns patience_ns;
  struct survey *survey;
  GArray *mappings;
  GHashTable *last_calls; /* by thread, plus one */
  int memory;
  int failure; /* an errno that ends the attempt */
  bool made, loader_is_held;
  GError **error;
};

static uint64_t find_sigreturn(const struct injection *injection) {
  for (guint i = 0; i < injection->mappings->len; i++) {
    const struct mapping *mapping = &g_array_index(injection->mappings, struct mapping, i);
    size_t size = mapping->high - mapping->low;
    if (!strstr(mapping->path, "/libc.so.6") || !mapping->executable) continue;
    g_autofree char *code = g_malloc(size);
    const char *found = pread(injection->memory, code, size, (off_t)mapping->low) == (ssize_t)size
                            ? hijack_find_sigreturn(code, size)
                            : NULL;
    return found ? mapping->low + (uint64_t)(found - code) : 0;
  }
  return 0;
}

static bool has_stack_room(const struct injection *injection, const struct stopped_thread *thread) {
  const struct mapping *stack = mappings_find(injection->mappings, thread->sp);
  /* A thread's own stack has its record on top. A coroutine's may have anything below it. */
  return stack && (!strcmp(stack->path, "[stack]") ||
                   (thread->sp < thread->record && thread->record < stack->high &&
                    thread->sp - stack->low >= HIJACK_STACK_BYTES));
}

/* After our own stop, the kernel continues a timed wait under another name. */
static void recall_original_call(struct injection *injection, struct stopped_thread *thread) {
  void *key = GINT_TO_POINTER(thread->tid);
  int last = GPOINTER_TO_INT(g_hash_table_lookup(injection->last_calls, key)) - 1;
  if (thread->call == SYS_restart_syscall && last >= 0) thread->call = last;
  g_hash_table_insert(injection->last_calls, key, GINT_TO_POINTER(thread->call + 1));
}

static void try_thread(struct injection *injection, pid_t tid, char state, bool only_looks) {
  struct stopped_thread thread;
  if (status_state(tid) != state || status_is_transferring(tid)) return;
  int failure = hijack_stop(tid, &thread);
  /* A thread that is ending refuses too. */
  if (failure && failure != EAGAIN && failure != ESRCH && strchr("RSD", status_state(tid) ?: 'X'))
    injection->failure = failure;
  if (failure) return;
  recall_original_call(injection, &thread);
  enum place_verdict verdict =
      injection->nudged ? PLACE_SAFE : survey_judge(injection->survey, &thread);
  injection->loader_is_held |= verdict == PLACE_HOLDS_LOADER && thread.interrupted;
  /* Each thread has filters of its own, and may have installed one just now. */
  if (!only_looks && verdict == PLACE_SAFE && !is_confined(tid) &&
      has_stack_room(injection, &thread))
    injection->made = hijack_call(&thread, injection->memory, &injection->call);
  hijack_release(&thread);
}

static void try_threads(struct injection *injection, char state, bool only_looks) {
  g_autoptr(GArray) threads = status_threads(injection->pid);
  if (!threads->len) injection->failure = ESRCH;
  if (only_looks && threads->len == 1) return;
  for (guint i = 0; i < threads->len && !injection->made && !injection->failure; i++)
    try_thread(injection, g_array_index(threads, pid_t, i), state, only_looks);
}

/* Sleepers come first, since the call that a running thread is in cannot be known beforehand. */
static void seek_safe_point(struct injection *injection) {
  instant_ns give_up_ns = clock_now() + injection->patience_ns;
  for (instant_ns sleepers_ns = 0; !injection->made && !injection->failure;) {
    instant_ns now = clock_now();
    if (now > give_up_ns) return;
    if (now >= sleepers_ns) {
      sleepers_ns = now + SLEEPER_INTERVAL;
      /* A thread that sleeps with the loader's lock may be waiting for the one that we take. */
      injection->loader_is_held = false;
      try_threads(injection, 'S', true);
      if (!injection->loader_is_held) try_threads(injection, 'S', false);
    }
    if (!injection->loader_is_held) try_threads(injection, 'R', false);
    if (!injection->made) g_usleep(RETRY_MICROSECONDS);
  }
}

static void nudge_threads(struct injection *injection) {
  for (guint i = 0; i < injection->nudged->len && !injection->failure; i++) {
    injection->made = false;
    for (int attempt = 0; attempt < NUDGE_ATTEMPTS && !injection->made; attempt++)
      try_thread(injection, g_array_index(injection->nudged, pid_t, i), 'R', false);
  }
}

/* The memory is opened first: after an exec it can no longer be written, so no call is made. */
static bool prepare(struct injection *injection) {
  g_autofree char *path = g_strdup_printf("/proc/%d/mem", injection->pid);
  injection->memory = open(path, O_RDWR | O_CLOEXEC);
  if (injection->memory < 0) return refuse_ptrace(injection->pid, errno, injection->error);
  injection->mappings = mappings_read(injection->pid);
  if (!injection->mappings) return refuse_ptrace(injection->pid, errno, injection->error);
  injection->call.sigreturn = find_sigreturn(injection);
  if (injection->nudged) {
    const struct mapping *library = mappings_find(injection->mappings, injection->call.function);
    return injection->call.sigreturn && library && strstr(library->path, "/libcausal.so");
  }
  injection->survey = survey_new(injection->pid);
  if (injection->survey)
    injection->call.function = survey_libc_function(injection->survey, "dlopen");
  return (injection->call.sigreturn && injection->call.function) ||
         FAIL(injection->error,
              "process %d does not use glibc 2.35 or later as a shared library, so it cannot load "
              "libcausal.so.\nLink it dynamically; `causal doctor PROGRAM` says more.",
              injection->pid);
}

static void explain_failure(const struct injection *injection) {
  if (injection->failure) {
    refuse_ptrace(injection->pid, injection->failure, injection->error);
    return;
  }
  (void)FAIL(injection->error,
             "process %d was left alone, because loading a library could have harmed it: "
             "%s.\nTry again, unless it is written in Go. " CURE_DORMANT,
             injection->pid,
             injection->loader_is_held ? "a thread is asleep inside the dynamic loader"
                                       : "every thread stayed inside libc, an allocator or a "
                                         "write, on a small stack or under a seccomp filter");
}

static void *trace(void *argument) {
  struct injection *injection = argument;
  injection->last_calls = g_hash_table_new(NULL, NULL);
  if (prepare(injection)) {
    (injection->nudged ? nudge_threads : seek_safe_point)(injection);
    if (injection->failure || (!injection->made && !injection->nudged)) explain_failure(injection);
  }
  survey_free(injection->survey);
  g_clear_pointer(&injection->mappings, g_array_unref);
  g_hash_table_unref(injection->last_calls);
  if (injection->memory >= 0) close(injection->memory);
  return NULL;
}

/* In a thread of its own, whose end lets go of a thread that was slow to stop. */
static bool carry_out(struct injection *injection) {
  GThread *tracer = g_thread_try_new("tracer", trace, injection, injection->error);
  if (tracer) g_thread_join(tracer);
  return injection->made;
}

bool inject_library(pid_t pid, duration_ns patience_ns, GError **error) {
  g_autofree char *library = installed_library(error);
  if (!library || !check_injectable(pid, library, error)) return false;
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *path = g_strconcat(folder, INJECTED_MARK "libcausal.so", NULL);
  return carry_out(&(struct injection){
      pid, {.text = path, .number = RTLD_NOW}, NULL, patience_ns, .error = error});
}

void inject_nudges(pid_t pid, const GArray *threads, uint64_t function, GError **error) {
  carry_out(&(struct injection){pid, {function, .text = ""}, threads, .error = error});
}
