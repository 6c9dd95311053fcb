/* Before glibc 2.34, pthread_kill said when a thread had ended, and programs wait for that. */
#include "unchanged.h"

#ifdef __x86_64__
__asm__(".symver pthread_kill, pthread_kill@GLIBC_2.2.5");
#else
__asm__(".symver pthread_kill, pthread_kill@GLIBC_2.17");
#endif

int main(void) {
  pthread_t thread = spawn(busy_thread, 100);
  while (pthread_kill(thread, 0) == 0) usleep(1000);
  join(thread);
  return ok();
}
