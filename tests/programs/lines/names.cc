// C++ names of each kind, and code inlined from the standard library.
#include <algorithm>
#include <cstdio>

static volatile int sink;

namespace shop {
template <class Value> struct Basket {
  __attribute__((noinline)) void add(Value value) { sink = static_cast<int>(value); }
};

__attribute__((noinline)) void pay(int amount) { sink = amount; }
__attribute__((noinline)) void pay(const char *amount) { sink = *amount; }

namespace {
inline __attribute__((always_inline)) void hidden(int value) { sink = value * 3; }
} // namespace
} // namespace shop

int main(int argc, char **argv) {
  int values[64];
  for (int &value : values) value = sink;
  std::sort(values, values + argc, [](int a, int b) { return a > b; }); /* library call */
  shop::Basket<long>().add(values[0]);
  shop::pay(argc);
  shop::pay(argv[0]);
  shop::hidden(argc);
  return std::puts("done") < 0;
}
