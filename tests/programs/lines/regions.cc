// Kinds of OpenMP region. Each marked line is in one, and names its function.
volatile long sink;
#define WORK(turns)                                                                                \
  for (int i = 0; i < (turns); i++) sink = sink + i

long reduce(int count) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int j = 0; j < count; j++) sum += sink; /* reduce */
  return sum;
}

void block(int count) {
#pragma omp parallel
  { WORK(count); /* block */ }
}

void tasks(int count) {
#pragma omp parallel
#pragma omp single
  for (int j = 0; j < count; j++) {
#pragma omp task
    { WORK(j); /* tasks */ }
  }
}
