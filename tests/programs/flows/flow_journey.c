/* Flows that cross to a forked process, which works on them, and some misuse of the macros. */
#include <causal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void serve(int in) {
  for (causal_flow flow = 0; read(in, &flow, sizeof flow) == sizeof flow;) {
    CAUSAL_FLOW_STEP(flow, "serve");
    for (long i = 0; i < 1000000; i++) __asm__ volatile(""); /* the work */
    CAUSAL_FLOW_END(flow);
  }
}

static void misuse(void) {
  causal_flow flow = CAUSAL_FLOW_BEGIN("odd\033[31m");
  CAUSAL_FLOW_END(flow);
  CAUSAL_FLOW_END(flow);
  CAUSAL_FLOW_STEP(flow, "late");
  flow = CAUSAL_FLOW_BEGIN("odd\033[31m");
  CAUSAL_FLOW_SUSPEND(flow);
}

int main(int argc, char **argv) {
  int ends[2];
  if (argc != 2 || pipe(ends)) return 1;
  misuse();
  if (fork() == 0) {
    close(ends[1]);
    serve(ends[0]);
    return 0;
  }
  for (long left = strtol(argv[1], NULL, 10); left; left--) {
    causal_flow flow = CAUSAL_FLOW_BEGIN("request");
    CAUSAL_FLOW_STEP(flow, "accept");
    CAUSAL_FLOW_SUSPEND(flow);
    if (write(ends[1], &flow, sizeof flow) != sizeof flow) return 1;
    usleep(1000);
  }
  close(ends[1]);
  return wait(NULL) < 0;
}
