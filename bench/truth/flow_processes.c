/* Requests arrive on a timer in one process, and go through a pipe to another that ends them. */
#include "flows.h"

#include <signal.h>

static void front(int out) {
  signal(SIGPIPE, SIG_IGN);
  for (long number = 0;; number++) {
    sleep_around(800, number);
    struct request request = request_begin(number);
    WORK(parse, 200);
    CAUSAL_FLOW_SUSPEND(request.flow);
    if (write(out, &request, sizeof request) < 0) _exit(0);
  }
}

int main(void) {
  int ends[2];
  MUST(pipe(ends) == 0);
  flows_begin();
  if (fork() == 0) {
    close(ends[0]);
    front(ends[1]);
  }
  close(ends[1]);
  for (struct request request; read(ends[0], &request, sizeof request) > 0;) {
    CAUSAL_FLOW_STEP(request.flow, "serve");
    WORK(answer, 400);
    WORK(rare, request_is_rare(&request) ? 2500 : 0);
    request_end(&request);
  }
  return 1;
}
