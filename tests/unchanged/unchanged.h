/* Support for programs that must behave the same under a profiler. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <causal.h>

#define SKIP 77

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      dprintf(1, "line %d: %s\n", __LINE__, #condition);                                           \
      _exit(1);                                                                                    \
    }                                                                                              \
  } while (0)

/* About `micros` of arithmetic. Safe in a signal handler. */
static inline void spin(long micros) {
  for (uint64_t x = 1, n = micros * 750; n; n--) {
    x = x * 6364136223846793005u + 1;
    __asm__ volatile("" : "+r"(x) : : "memory");
  }
}

static inline void work(long micros) {
  spin(micros);
  CAUSAL_PROGRESS;
}

static inline void busy(long millis) {
  while (millis--) work(1000);
}

static inline void *busy_thread(void *millis) {
  busy((long)millis);
  return NULL;
}

static inline pthread_t spawn(void *(*body)(void *), long argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, body, (void *)argument) == 0);
  return thread;
}

static inline void *join(pthread_t thread) {
  void *result;
  CHECK(pthread_join(thread, &result) == 0);
  return result;
}

/* Runs `body` in `count` threads, passing each its index, and joins them. */
static inline void together(int count, void *(*body)(void *)) {
  pthread_t threads[count];
  for (int i = 0; i < count; i++) threads[i] = spawn(body, i);
  for (int i = 0; i < count; i++) join(threads[i]);
}

/* The exit status of `child`, or minus the signal that killed it. */
static inline int reap(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static inline sigset_t only(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return set;
}

static inline void change_mask(int how, int number) {
  sigset_t set = only(number);
  CHECK(pthread_sigmask(how, &set, NULL) == 0);
}

static inline int is_blocked(int number) {
  sigset_t mask;
  CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
  return sigismember(&mask, number);
}

static inline int is_pending(int number) {
  sigset_t pending;
  CHECK(sigpending(&pending) == 0);
  return sigismember(&pending, number);
}

static inline struct sigaction action_of(int number) {
  struct sigaction action;
  CHECK(sigaction(number, NULL, &action) == 0);
  return action;
}

/* Runs `body` with each signal that a profiler might take for itself, and with one other. */
static inline void with_each_signal(void (*body)(int)) {
  const int numbers[] = {SIGTRAP, SIGPROF, SIGRTMIN, SIGUSR1};
  for (int i = 0; i < 4; i++) body(numbers[i]);
}

/* Runs `body` in a child, and returns how that ended, as `reap` does. */
static inline int in_child(void (*body)(int), int argument) {
  pid_t child = fork();
  if (child == 0) {
    body(argument);
    _exit(0);
  }
  return reap(child);
}

static inline int ok(void) {
  puts("ok");
  return fflush(stdout);
}
