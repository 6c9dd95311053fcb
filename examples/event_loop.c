/* A server on libuv, with a worker pool, where three different lines answer three questions:
 * audit() is the hottest, render() sets the mean latency, and load_page() sets the p99.
 *
 *   cc -O2 -g -pthread event_loop.c -o event_loop -luv
 *   causal run --- ./event_loop 30
 *   causal hotspots; causal report; causal report --metric p99; causal flows
 *
 * It serves its own client over loopback, for the given number of seconds. */
#include <causal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum { MISS_EVERY = 50 };

/* Stands for about `micros` of real work, all on the line that uses it. */
#define WORK(micros)                                                                               \
  for (uint64_t x = 1, n = (micros)*UINT64_C(750); n; n--) {                                       \
    x = x * 6364136223846793005U + 1;                                                              \
    __asm__ volatile("" : "+r"(x));                                                                \
  }

struct request {
  causal_flow flow; /* the token goes wherever the request does */
  uv_work_t work;
  struct sockaddr_in client;
  uint32_t page;
};

static uv_udp_t server;

static void check(int status, const char *action) {
  if (status >= 0) return;
  fprintf(stderr, "event_loop: cannot %s: %s\n", action, uv_strerror(status));
  exit(1);
}

static void queue(struct request *request, uv_work_cb in_pool, uv_after_work_cb back_in_loop) {
  CAUSAL_FLOW_SUSPEND(request->flow);
  check(uv_queue_work(server.loop, &request->work, in_pool, back_in_loop), "queue work");
}

static void send_to_client(struct request *request) {
  uv_buf_t text = uv_buf_init((char *)&request->page, sizeof request->page);
  check(uv_udp_try_send(&server, &text, 1, (struct sockaddr *)&request->client), "send");
}

/* The most work of all, but it comes after the reply. */
static void audit(uv_work_t *work) {
  (void)work;
  WORK(450);
}

static void send_receipt(uv_work_t *work, int status) {
  check(status, "audit");
  send_to_client(work->data);
  free(work->data);
}

static void reply(uv_work_t *work, int status) {
  struct request *request = work->data;
  check(status, "render a page");
  CAUSAL_FLOW_STEP(request->flow, "reply");
  send_to_client(request);
  CAUSAL_FLOW_END(request->flow);
  check(uv_queue_work(server.loop, work, audit, send_receipt), "queue work");
}

/* Every request waits for this. */
static void render(uv_work_t *work) {
  struct request *request = work->data;
  CAUSAL_FLOW_STEP(request->flow, "render");
  WORK(300);
  CAUSAL_FLOW_SUSPEND(request->flow);
}

/* Few requests wait for this, but they are the slowest. */
static void load_page(uv_work_t *work) {
  struct request *request = work->data;
  CAUSAL_FLOW_STEP(request->flow, "load");
  WORK(4000);
  CAUSAL_FLOW_SUSPEND(request->flow);
}

static void fill_cache(uv_work_t *work, int status) {
  struct request *request = work->data;
  check(status, "load a page");
  CAUSAL_FLOW_STEP(request->flow, "fill cache");
  queue(request, render, reply);
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
  static uint32_t page;
  (void)handle, (void)wanted;
  *buffer = uv_buf_init((char *)&page, sizeof page);
}

static void receive(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                    const struct sockaddr *client, unsigned flags) {
  (void)handle, (void)flags;
  if (size != sizeof(uint32_t)) return;
  struct request *request = calloc(1, sizeof *request);
  if (!request) return;
  request->flow = CAUSAL_FLOW_BEGIN("request");
  request->work.data = request;
  request->client = *(const struct sockaddr_in *)client;
  request->page = *(const uint32_t *)buffer->base;
  if (request->page % MISS_EVERY == 0)
    queue(request, load_page, fill_cache);
  else
    queue(request, render, reply);
}

/* Asks for the next page once it has both the reply and the receipt for the last. */
static void run_client(void *address) {
  int line = socket(AF_INET, SOCK_DGRAM, 0);
  if (line < 0 || connect(line, address, sizeof(struct sockaddr_in)))
    check(uv_translate_sys_error(errno), "connect");
  for (uint32_t page = 1, answer = 0;; page++) {
    send(line, &page, sizeof page, 0);
    recv(line, &answer, sizeof answer, 0);
    recv(line, &answer, sizeof answer, 0);
  }
}

static void stop(uv_timer_t *timer) { uv_stop(timer->loop); }

int main(int argc, char **argv) {
  static struct sockaddr_in address;
  static uv_timer_t timer;
  int size = sizeof address;
  double seconds = argc > 1 ? strtod(argv[1], NULL) : 30;
  uv_loop_t *loop = uv_default_loop();
  check(uv_ip4_addr("127.0.0.1", 0, &address), "make an address");
  check(uv_udp_init(loop, &server), "open a socket");
  check(uv_udp_bind(&server, (struct sockaddr *)&address, 0), "bind");
  check(uv_udp_getsockname(&server, (struct sockaddr *)&address, &size), "find the port");
  check(uv_udp_recv_start(&server, lend_buffer, receive), "receive");
  check(uv_timer_init(loop, &timer), "make a timer");
  check(uv_timer_start(&timer, stop, seconds > 0 ? (uint64_t)(seconds * 1000) : 0, 0), "time");
  uv_thread_t client;
  check(uv_thread_create(&client, run_client, &address), "start the client");
  uv_run(loop, UV_RUN_DEFAULT);
  return 0;
}
