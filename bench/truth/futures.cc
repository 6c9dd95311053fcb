// build: -std=c++20
/* C++ waits. argv[1] is future (a task per item) or atomic (turns through atomic waits). */
#include "truth.h"
#include <future>
#include <thread>

static std::atomic<int> turn;

static void serve() { WORK(serve, 2000); }

static void server() {
  for (;;) {
    turn.wait(0);
    serve();
    turn = 0;
    turn.notify_one();
  }
}

static void call_server() {
  turn = 1;
  turn.notify_one();
  turn.wait(1);
}

static void call_task() {
  std::promise<void> promise;
  std::future<void> done = promise.get_future();
  std::thread([promise = std::move(promise)]() mutable {
    serve();
    promise.set_value();
  }).detach();
  done.get();
}

int main(int argc, char **argv) {
  bool atomic = !strcmp(truth_argument(argc, argv, "future"), "atomic");
  truth_begin();
  if (atomic) std::thread(server).detach();
  for (;;) {
    WORK(ask, 800);
    atomic ? call_server() : call_task();
    truth_item();
  }
}
