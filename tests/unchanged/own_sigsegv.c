/* The program's SIGSEGV handler runs on its alternate stack and recovers. */
#include "unchanged.h"
#include <sys/mman.h>

static char alternate[64 << 10], *page;
static volatile sig_atomic_t faults;

static void repair(int number, siginfo_t *info, void *context) {
  CHECK((uintptr_t)&number - (uintptr_t)alternate < sizeof alternate);
  CHECK(info->si_addr == page);
  spin(500);
  CHECK(mprotect(page, 1, PROT_READ | PROT_WRITE) == 0);
  faults++;
}

int main(void) {
  stack_t stack = {.ss_sp = alternate, .ss_size = sizeof alternate};
  struct sigaction action = {.sa_sigaction = repair, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  CHECK(sigaltstack(&stack, NULL) == 0);
  CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 1; i <= 300; i++) {
    work(500);
    CHECK(mprotect(page, 1, PROT_NONE) == 0);
    *(volatile char *)page = 1;
    CHECK(faults == i);
  }
  return ok();
}
