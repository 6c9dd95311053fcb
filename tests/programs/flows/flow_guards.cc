// build: -std=c++20 -Wall -Wextra -Werror
/* Scope guards in coroutines that take turns, and resume on another thread. */
#include <causal.h>
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <stdexcept>
#include <thread>

static std::list<std::coroutine_handle<>> ready;
static int total;

struct task {
  struct promise_type {
    task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
};

class turn {
  int value;

public:
  turn(int result) : value(result) {}
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> handle) { ready.push_back(handle); }
  int await_resume() { return value; }
};

struct with_member {
  turn operator co_await() { return {10}; }
};

struct with_function {};
static turn operator co_await(with_function) { return {100}; }

static task handle(causal::flow_scope flow) {
  causal::step_scope step(flow.token(), "parse");
  int sum = co_await causal::resume_as(flow.token(), "query", turn{1});
  sum += co_await causal::resume_as(flow.token(), "render", with_member{});
  sum += co_await causal::resume_as(flow.token(), "reply", with_function{});
  total += sum;
}

static void fail() {
  causal::flow_scope flow("failure");
  causal::step_scope step(flow.token(), "check");
  throw std::runtime_error("bad request");
}

int main() {
  for (int i = 0; i < 5; i++) handle(causal::flow_scope("request"));
  std::thread([] {
    for (; !ready.empty(); ready.pop_front()) ready.front().resume();
  }).join();
  try {
    fail();
  } catch (const std::runtime_error &) {
    std::printf("%d\n", total);
  }
}
