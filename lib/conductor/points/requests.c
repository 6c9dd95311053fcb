#include "conductor/points/requests.h"

#include "conductor/messages/notes.h"

#include <stdio.h>

enum { MOST_PORTS_NAMED = 6 };

void requests_ask(struct stage_requests *requests, const struct run_options *options) {
  const GArray *ports = options->request_ports;
  if (options->wants_requests)
    STORE(requests->wish, REQUESTS_ASKED);
  else if (!options->words.progress && !options->words.end_to_end)
    STORE(requests->wish, REQUESTS_UNLESS_MARKED);
  if (!ports) return;
  memset(&requests->unwanted, UINT8_MAX, sizeof requests->unwanted);
  for (guint i = 0; i < ports->len; i++) {
    uint16_t port = g_array_index(ports, uint16_t, i);
    atomic_fetch_and(&requests->unwanted.bits[port / 8], ~(1U << port % 8));
  }
}

static void add_listening_ports(struct port_set *ports, long pid, const char *table) {
  g_autofree char *path = g_strdup_printf("/proc/%ld/net/%s", pid, table);
  g_autoptr(GRegex) listener = g_regex_new("^ *\\d+: \\w+:(\\w+) \\w+:\\w+ 0A ", 0, 0, NULL);
  FILE *file = fopen(path, "re");
  char line[512];
  bool heading = true;
  /* The kernel lists listeners first, and may have a million connections after them. */
  for (; file && fgets(line, sizeof line, file); heading = false) {
    g_autoptr(GMatchInfo) match = NULL;
    if (heading) continue;
    if (!g_regex_match(listener, line, 0, &match)) break;
    g_autofree char *port = g_match_info_fetch(match, 1);
    port_set_add(ports, (uint16_t)g_ascii_strtoull(port, NULL, 16));
  }
  if (file) fclose(file);
}

void requests_expect(struct stage_requests *requests, long pid) {
  if (LOAD(requests->wish) == REQUESTS_OFF) return;
  add_listening_ports(&requests->listening, pid, "tcp");
  add_listening_ports(&requests->listening, pid, "tcp6");
  STORE(requests->serving, 1);
}

/* Returns how many there are. */
static int name_ports(const struct port_set *ports, GString *names) {
  int count = 0;
  for (uint32_t port = 0; port < STAGE_PORTS; port++) {
    if (!port_set_has(ports, (uint16_t)port) || count++ >= MOST_PORTS_NAMED) continue;
    g_string_append(names, names->len ? ", " : "");
    if (port == UNIX_PORT)
      g_string_append(names, "a Unix socket");
    else
      g_string_append_printf(names, "port %u", port);
  }
  if (count > MOST_PORTS_NAMED) g_string_append(names, " and more");
  return count;
}

static void note_batching(uint32_t batching, struct run *run) {
  static const char cure[] =
      "A turn from reading to replying counts as one request, so the count may be too low. Gains "
      "hold while turns keep their size; for an exact count, give --progress FUNCTION.";
  if (batching & BATCHING_PIPELINED)
    note_add(run, "requests-pipelined", "Clients seem to pipeline their requests. %s", cure);
  if (batching & BATCHING_HTTP2)
    note_add(run, "requests-multiplexed", "Clients multiplex their requests over HTTP/2. %s", cure);
  else if (batching & BATCHING_HTTP2_OFFERED)
    note_add(run, "requests-multiplexed",
             "Clients offer HTTP/2 over TLS, so requests may be multiplexed. %s", cure);
}

/* After an attach, the ports are those of every program, so they are named only to mend a slip. */
static void explain_no_requests(const struct stage_requests *requests,
                                const struct run_options *options, struct run *run) {
  g_autoptr(GString) names = g_string_new(NULL);
  if (options->request_ports && name_ports(&requests->listening, names))
    note_add(run, "no-point-requests",
             "No request was answered where --progress asked for them. Connections could come on "
             "%s: send load there, or name that port, as requests:PORT.",
             names->str);
  else
    note_add(
        run, "no-point-requests",
        "No request was answered on an accepted connection, so none was counted. Send load while "
        "causal runs. For UDP, io_uring or Go, give --progress FUNCTION.");
}

void requests_advise(const struct stage_requests *requests, const struct run_options *options,
                     struct run *run, bool last) {
  bool counts = LOAD(requests->point);
  if (counts) note_batching(LOAD(requests->batching), run);
  if (!last) return;
  if (!counts && options->wants_requests) explain_no_requests(requests, options, run);
  g_autoptr(GString) names = g_string_new(NULL);
  if (counts && !options->request_ports && name_ports(&requests->answered, names) > 1)
    note_add(run, "requests-mixed",
             "Requests on %s were counted together. To count one port, give --progress "
             "requests:PORT.",
             names->str);
  if (counts && LOAD(requests->uncounted))
    note_add(run, "requests-uncounted",
             "The requests of %u connections were not counted, for want of memory or because their "
             "descriptors were above four million. Give --progress FUNCTION.",
             LOAD(requests->uncounted));
}
