// In C++: a gain ends where another task becomes the longest.
//
// Each frame waits for two tasks. Shading gains until it is as short as the physics, at a speedup
// of 40%; its curve is flat from there on. The physics gains nothing.
//
//     causal run --- build/examples/frames
#include <causal.h>
#include <future>

namespace {

constexpr int frames = 600, shade_rounds = 4000000, physics_rounds = 2400000;

uint64_t shade(uint64_t pixel) {
  for (int i = 0; i < shade_rounds; i++) pixel = pixel * 0x5851f42d4c957f2d + i; // matters
  return pixel;
}

uint64_t simulate(uint64_t world) {
  for (int i = 0; i < physics_rounds; i++) world = world * 0x2545f4914f6cdd1d + i;
  return world;
}

} // namespace

int main() {
  uint64_t scene = 1;
  for (int frame = 0; frame < frames; frame++) {
    auto picture = std::async(std::launch::async, shade, scene);
    auto world = std::async(std::launch::async, simulate, scene);
    scene = picture.get() ^ world.get();
    CAUSAL_PROGRESS_NAMED("frame");
  }
}
