/* Has more points than fit, and ends requests that it never began. */
#include <causal.h>

#define FOUR(name) ONE(name "a") ONE(name "b") ONE(name "c") ONE(name "d")
#define SIXTEEN(name) FOUR(name "a") FOUR(name "b") FOUR(name "c") FOUR(name "d")
#define SIXTY_FOUR(name) SIXTEEN(name "a") SIXTEEN(name "b") SIXTEEN(name "c") SIXTEEN(name "d")
#define ONE(name) CAUSAL_PROGRESS_NAMED(name);

int main(void) { /* NOLINT(readability-function-size,readability-function-cognitive-complexity) */
  CAUSAL_END("request");
  SIXTY_FOUR("a") SIXTY_FOUR("b") SIXTY_FOUR("c") SIXTY_FOUR("d") return 0;
}
