// build: -fopenmp
/* As openmp.c, with regions so short that the team spins between them and never sleeps. */
#include "truth.h"
#include <omp.h>

int main(void) {
  truth_begin();
  for (;;) {
    WORK(setup, 100);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
      WORK(heavy, 300);
    } else {
      WORK(light, 150);
    }
    truth_item();
  }
}
