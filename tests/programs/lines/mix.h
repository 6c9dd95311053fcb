#pragma once

extern volatile unsigned sink;
unsigned other(unsigned value);

static inline __attribute__((always_inline)) unsigned mix(unsigned value) {
  sink = value * 31; /* three copies */
  return sink ^ value;
}

static inline __attribute__((always_inline)) unsigned mix_twice(unsigned value) {
  unsigned once = mix(value);
  return mix(once) + 1;
}
