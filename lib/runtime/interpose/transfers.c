/* The reads and writes that can carry a server's requests and replies. Each takes the descriptor as
 * `f`, or the stream as `s`. */
#include "runtime/interpose/wrapper.h"

#include "runtime/requests/requests.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

static void after_read(int descriptor, const struct iovec *parts, ssize_t result, int options,
                       const void *site) {
  if (result <= 0 || options & (MSG_PEEK | MSG_OOB | MSG_ERRQUEUE) || !connections_exist()) return;
  /* With MSG_TRUNC, the result does not say how much of the buffer was written. */
  if (options & MSG_TRUNC)
    requests_read_unseen(descriptor, site);
  else
    requests_read(descriptor, parts, (size_t)result, site);
}

static void after_message(int descriptor, struct msghdr *message, ssize_t result, int options,
                          const void *site) {
  if (result < 0 || !connections_exist()) return;
  for (struct cmsghdr *extra = CMSG_FIRSTHDR(message); extra; extra = CMSG_NXTHDR(message, extra)) {
    if (extra->cmsg_level != SOL_SOCKET || extra->cmsg_type != SCM_RIGHTS) continue;
    for (size_t i = 0; CMSG_LEN((i + 1) * sizeof(int)) <= extra->cmsg_len; i++) {
      int received = 0;
      memcpy(&received, CMSG_DATA(extra) + i * sizeof received, sizeof received);
      connection_received(received);
    }
  }
  after_read(descriptor, message->msg_iov, result, options, site);
}

static int descriptor_of(FILE *stream) { return stream ? stream->_fileno : -1; }

#define GOT(parts, options) after_read(f, parts, result, options, CALL_SITE)
#define GOT_BYTES(options) GOT((&(struct iovec){b, n}), options)
#define GOT_UNSEEN(descriptor, succeeded)                                                          \
  if ((succeeded) && connections_exist()) requests_read_unseen(descriptor, CALL_SITE)
#define REPLY(descriptor)                                                                          \
  if (connections_exist()) requests_reply(descriptor, CALL_SITE)

#define TAKES(kind, name, parameters, arguments, after)                                            \
  BLOCKS_BETWEEN(, after, call_open, kind, ssize_t, name, parameters, arguments, f, false)
#define GIVES(kind, type, name, parameters, arguments)                                             \
  BLOCKS_BETWEEN(REPLY(f), , call_open, kind, type, name, parameters, arguments, f, false)

/* libc reads and writes for streams without passing through the other wrappers. */
#define TAKES_STREAM(type, name, parameters, arguments, succeeded)                                 \
  BLOCKS_BETWEEN(, GOT_UNSEEN(descriptor_of(s), succeeded), call_open, CALL_READ, type, name,      \
                 parameters, arguments, descriptor_of(s), false)
#define GIVES_STREAM(type, name, parameters, arguments)                                            \
  BLOCKS_BETWEEN(REPLY(descriptor_of(s)), , call_open, CALL_WRITE, type, name, parameters,         \
                 arguments, descriptor_of(s), false)

/* Passes its arguments, as `rest`, to the function that takes them as a list. */
#define PRINTS(name, parameters, listed, arguments)                                                \
  WRAPPER(int, name, parameters) {                                                                 \
    COUNT_CALL(name);                                                                              \
    REPLY(f);                                                                                      \
    va_list rest;                                                                                  \
    va_start(rest, format);                                                                        \
    struct call call = {CALL_SITE, CALL_WRITE, (uintptr_t)f, REAL(name)};                          \
    struct thread *thread = call_open(&call);                                                      \
    int result = REAL(listed) arguments;                                                           \
    call_close(thread, &call);                                                                     \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }

/* clang-format off */

TAKES(CALL_READ, read, (int f, void *b, size_t n), (f, b, n), GOT_BYTES(0))
TAKES(CALL_READ, __read_chk, (int f, void *b, size_t n, size_t room), (f, b, n, room), GOT_BYTES(0))
TAKES(CALL_READ, readv, (int f, const struct iovec *v, int n), (f, v, n), GOT(v, 0))
TAKES(CALL_RECEIVE, recv, (int f, void *b, size_t n, int o), (f, b, n, o), GOT_BYTES(o))
TAKES(CALL_RECEIVE, __recv_chk, (int f, void *b, size_t n, size_t room, int o), (f, b, n, room, o), GOT_BYTES(o))
TAKES(CALL_RECEIVE, recvfrom, (int f, void *b, size_t n, int o, void *a, void *z), (f, b, n, o, a, z), GOT_BYTES(o))
TAKES(CALL_RECEIVE, __recvfrom_chk, (int f, void *b, size_t n, size_t room, int o, void *a, void *z), (f, b, n, room, o, a, z), GOT_BYTES(o))
TAKES(CALL_RECEIVE, recvmsg, (int f, struct msghdr *m, int o), (f, m, o), after_message(f, m, result, o, CALL_SITE))
BLOCKS_BETWEEN(, GOT_UNSEEN(f, result > 0 && ((struct mmsghdr *)m)->msg_len), call_open, CALL_RECEIVE, int, recvmmsg, (int f, void *m, unsigned n, int o, void *t), (f, m, n, o, t), f, false)

GIVES(CALL_WRITE, ssize_t, write, (int f, const void *b, size_t n), (f, b, n))
GIVES(CALL_WRITE, ssize_t, writev, (int f, const void *v, int n), (f, v, n))
GIVES(CALL_WRITE, ssize_t, sendfile, (int f, int from, off_t *at, size_t n), (f, from, at, n))
GIVES(CALL_WRITE, ssize_t, sendfile64, (int f, int from, off_t *at, size_t n), (f, from, at, n))
GIVES(CALL_SEND, ssize_t, send, (int f, const void *b, size_t n, int o), (f, b, n, o))
GIVES(CALL_SEND, ssize_t, sendto, (int f, const void *b, size_t n, int o, const void *a, unsigned z), (f, b, n, o, a, z))
GIVES(CALL_SEND, ssize_t, sendmsg, (int f, const void *m, int o), (f, m, o))
GIVES(CALL_SEND, int, sendmmsg, (int f, void *m, unsigned n, int o), (f, m, n, o))
GIVES(CALL_WRITE, int, vdprintf, (int f, const char *format, va_list rest), (f, format, rest))
GIVES(CALL_WRITE, int, __vdprintf_chk, (int f, int o, const char *format, va_list rest), (f, o, format, rest))
PRINTS(dprintf, (int f, const char *format, ...), vdprintf, (f, format, rest))
PRINTS(__dprintf_chk, (int f, int o, const char *format, ...), __vdprintf_chk, (f, o, format, rest))
BLOCKS_BETWEEN(REPLY(f), GOT_UNSEEN(from, result > 0), call_open, CALL_SEND, ssize_t, splice, (int from, off_t *a, int f, off_t *b, size_t n, unsigned o), (from, a, f, b, n, o), f, false)

TAKES_STREAM(char *, fgets, (char *b, int n, FILE *s), (b, n, s), result)
TAKES_STREAM(char *, __fgets_chk, (char *b, size_t room, int n, FILE *s), (b, room, n, s), result)
TAKES_STREAM(size_t, fread, (void *b, size_t z, size_t n, FILE *s), (b, z, n, s), result)
TAKES_STREAM(size_t, __fread_chk, (void *b, size_t room, size_t z, size_t n, FILE *s), (b, room, z, n, s), result)
TAKES_STREAM(ssize_t, getline, (char **b, size_t *n, FILE *s), (b, n, s), result > 0)
TAKES_STREAM(ssize_t, getdelim, (char **b, size_t *n, int d, FILE *s), (b, n, d, s), result > 0)
TAKES_STREAM(ssize_t, __getdelim, (char **b, size_t *n, int d, FILE *s), (b, n, d, s), result > 0)
TAKES_STREAM(int, fgetc, (FILE *s), (s), result != EOF)
TAKES_STREAM(int, getc, (FILE *s), (s), result != EOF)
GIVES_STREAM(size_t, fwrite, (const void *b, size_t z, size_t n, FILE *s), (b, z, n, s))
GIVES_STREAM(int, fputs, (const char *b, FILE *s), (b, s))
GIVES_STREAM(int, fflush, (FILE *s), (s))

/* clang-format on */

WRAPPER(int, fclose, (FILE * s)) {
  COUNT_CALL(fclose);
  if (connections_exist() && s) {
    if (s->_IO_write_ptr > s->_IO_write_base) requests_reply(descriptor_of(s), CALL_SITE);
    connection_closed(descriptor_of(s));
  }
  return REAL(fclose)(s);
}
