// Functions of which the compiler makes several pieces. Each marked line is in one of them.
#include <coroutine>

volatile long sink;
#define WORK(turns)                                                                                \
  for (int i = 0; i < (turns); i++) sink = sink + i
#define APART __attribute__((noinline))

struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> frame;
};

struct Left {
  virtual ~Left() = default;
};
struct Right {
  virtual void draw() = 0;
};
struct Both final : Left, Right {
  APART ~Both() override { WORK(5); }
  APART void draw() override { WORK(6); }
};

struct Heir : virtual Left {
  ~Heir() override;
};
APART Heir::~Heir() { WORK(4); }

namespace web {
APART task serve() {
  co_await std::suspend_always{};
  WORK(7); /* coroutine */
}

APART void spread(int count) {
#pragma omp parallel for
  for (int j = 0; j < count; j++) {
    WORK(8); /* region */
  }
}
} // namespace web

template <class Function> APART void call(Function function) { function(); }

Left *volatile object;

int main(int count, char **) {
  task request = web::serve();
  while (!request.frame.done()) request.frame.resume();
  request.frame.destroy();
  web::spread(count);
  call([] {
    WORK(9); /* first lambda */
  });
  call([] {
    WORK(10); /* second lambda */
  });
  object = new Both;
}
