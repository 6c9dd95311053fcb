#include "mix.h"

volatile unsigned sink;

unsigned other(unsigned value) { return mix(value) * 7; }
