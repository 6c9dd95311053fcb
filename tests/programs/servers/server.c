/* Answers each line that a client sends, in one of the ways that servers are built.
 * Usage: server STYLE [UNIX_SOCKET]. It prints its port, and runs until it is killed. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/un.h>
#include <unistd.h>

static volatile unsigned sink;

__attribute__((noinline)) static void compute(void) {
  for (int i = 0; i < 50000; i++) sink += (unsigned)i;
}

static void fail(const char *call) {
  perror(call);
  _exit(1);
}

/* One turn, with a reply in two parts. Returns whether the connection is still open. */
static int answer(int from, int to) {
  char request[4096];
  ssize_t size = 0;
  do size = read(from, request, sizeof request);
  while (size > 0 && request[size - 1] != '\n');
  if (size < 0 && errno == EINTR) fail("read");
  if (size <= 0) return 0;
  compute();
  return write(to, "o", 1) == 1 && send(to, "k\n", 2, 0) == 2;
}

static void *serve(void *argument) {
  int connection = (int)(long)argument;
  while (answer(connection, connection)) continue;
  close(connection);
  return NULL;
}

static void serve_by_copy(int connection) {
  int copy = dup(connection);
  while (answer(connection, copy)) continue;
  close(copy);
  close(connection);
}

static void serve_by_stream(int connection, int prints_directly) {
  FILE *in = fdopen(connection, "r"), *out = fdopen(dup(connection), "w");
  for (char line[64]; fgets(line, sizeof line, in); prints_directly || fflush(out)) {
    compute();
    if (prints_directly)
      dprintf(connection, "o%c\n", 'k');
    else
      fprintf(out, "o%c\n", 'k');
  }
  fclose(out);
  fclose(in);
}

/* A file takes the number of the connection just closed, and is read and then written. */
static void use_file(void) {
  char byte = 0;
  FILE *file = tmpfile();
  if (pwrite(fileno(file), "x", 1, 0) != 1 || read(fileno(file), &byte, 1) != 1 ||
      write(fileno(file), &byte, 1) != 1)
    fail("file");
  fclose(file);
}

static void serve_by_events(int listener) {
  int events = epoll_create1(0);
  struct epoll_event event = {EPOLLIN, {.fd = listener}};
  epoll_ctl(events, EPOLL_CTL_ADD, listener, &event);
  while (epoll_wait(events, &event, 1, -1) == 1) {
    if (event.data.fd == listener) {
      event.data.fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
      epoll_ctl(events, EPOLL_CTL_ADD, event.data.fd, &event);
    } else if (!answer(event.data.fd, event.data.fd)) {
      close(event.data.fd);
      use_file();
    }
  }
  fail("epoll_wait");
}

union rights {
  struct cmsghdr header;
  char room[CMSG_SPACE(sizeof(int))];
};

/* Sends a connection, or receives one if it is given none. */
static int pass(int channel, int connection) {
  union rights rights = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  char byte = 0;
  struct msghdr message = {NULL, 0, &(struct iovec){&byte, 1}, 1, &rights, sizeof rights};
  memcpy(CMSG_DATA(&rights.header), &connection, sizeof connection);
  if ((connection < 0 ? recvmsg(channel, &message, 0) : sendmsg(channel, &message, 0)) != 1)
    _exit(0);
  memcpy(&connection, CMSG_DATA(&rights.header), sizeof connection);
  return connection;
}

static int start_worker(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  if (fork()) return ends[0];
  close(ends[0]);
  for (;;) serve((void *)(long)pass(ends[1], -1));
}

static int listen_somewhere(const char *path) {
  struct sockaddr_in inet = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_un local = {AF_UNIX};
  socklen_t size = sizeof inet;
  snprintf(local.sun_path, sizeof local.sun_path, "%s", path ? path : "");
  int listener = socket(path ? AF_UNIX : AF_INET, SOCK_STREAM, 0);
  if (bind(listener, path ? (struct sockaddr *)&local : (struct sockaddr *)&inet,
           path ? sizeof local : sizeof inet) != 0 ||
      listen(listener, 64) != 0)
    fail("listen");
  if (!path) setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (!path) getsockname(listener, (struct sockaddr *)&inet, &size);
  printf("%d\n", ntohs(inet.sin_port));
  fflush(stdout);
  return listener;
}

int main(int argc, char **argv) {
  const char *style = argc > 1 ? argv[1] : "epoll";
  signal(SIGCHLD, SIG_IGN);
  signal(SIGPIPE, SIG_IGN);
  int listener = listen_somewhere(argc > 2 ? argv[2] : NULL);
  int worker = strcmp(style, "passed") ? -1 : start_worker();
  if (!strcmp(style, "epoll")) serve_by_events(listener);
  if (!strcmp(style, "prefork") && fork() && fork())
    for (;;) pause();
  for (pthread_t thread;;) {
    int connection = accept(listener, NULL, NULL);
    if (connection < 0) fail("accept");
    if (!strcmp(style, "threads")) {
      pthread_create(&thread, NULL, serve, (void *)(long)connection);
      pthread_detach(thread);
    } else if (!strcmp(style, "copy")) {
      serve_by_copy(connection);
    } else if (!strcmp(style, "stdio") || !strcmp(style, "dprintf")) {
      serve_by_stream(connection, !strcmp(style, "dprintf"));
    } else if (!strcmp(style, "prefork")) {
      serve((void *)(long)connection);
    } else if (worker >= 0) {
      close(pass(worker, connection));
    } else if (fork()) {
      close(connection);
    } else {
      serve((void *)(long)connection);
      return 0;
    }
  }
}
