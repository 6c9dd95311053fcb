#include "runtime/requests/wire.h"

#include "stage/requests.h"

enum { CHANGE_CIPHER = 20, HANDSHAKE = 22, APPLICATION_DATA = 23, TLS_MAJOR_VERSION = 3 };
/* TLS 1.2 ends its handshake with a short record. TLS 1.3 passes that record off as data, and its
 * alerts too, which are told by their length. */
enum { LONGEST_FINISHED_BYTES = 96, HIDDEN_ALERT_BYTES = 19 };
/* TLS may start after a greeting or two, as in PostgreSQL and SMTP. */
enum { LAST_TURN_TO_START_TLS = 2 };
enum { SEARCHED_BYTES = 2048, SHORT_OPENING_BYTES = 4, LONG_OPENING_BYTES = 8 };

/* Not libc's memmem and memcmp: a sanitizer stands in for those. */
static bool same_bytes(const uint8_t *first, const void *second, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (first[i] != ((const volatile uint8_t *)second)[i]) return false;
  return true;
}

static bool is_record_header(const uint8_t *header) {
  return header[0] >= CHANGE_CIPHER && header[0] <= APPLICATION_DATA &&
         header[1] == TLS_MAJOR_VERSION;
}

static bool record_is_request(struct wire *wire) {
  if (wire->header[0] == HANDSHAKE && wire->record_left <= LONGEST_FINISHED_BYTES)
    wire->shook_hands = true;
  if (wire->header[0] != APPLICATION_DATA) return false;
  bool is_request = wire->shook_hands && wire->record_left != HIDDEN_ALERT_BYTES;
  wire->shook_hands = true;
  return is_request;
}

static bool follow_records(struct wire *wire, const uint8_t *bytes, size_t size) {
  bool has_request = false;
  for (size_t at = 0; at < size;) {
    size_t skipped = wire->record_left < size - at ? wire->record_left : size - at;
    wire->record_left -= (uint16_t)skipped;
    at += skipped;
    if (at == size) break;
    wire->header[wire->header_bytes++ % TLS_HEADER_BYTES] = bytes[at++];
    if (wire->header_bytes < TLS_HEADER_BYTES) continue;
    wire->header_bytes = 0;
    /* Once the kernel does the decrypting, the program reads plain text. */
    wire->is_tls = is_record_header(wire->header);
    if (!wire->is_tls) return true;
    wire->record_left = (uint16_t)(wire->header[3] << 8 | wire->header[4]);
    has_request |= record_is_request(wire);
  }
  return has_request;
}

/* In a hello's list of protocols, each name follows its length. The server's choice is secret. */
static bool offers_http2(const uint8_t *bytes, size_t size) {
  static const char alone[] = "\0\x10\0\5\0\3\2h2", first[] = "\2h2\x08http/1.1";
  for (size_t at = 0; at < size && at < SEARCHED_BYTES; at++)
    if ((size - at >= sizeof alone - 1 && same_bytes(bytes + at, alone, sizeof alone - 1)) ||
        (size - at >= sizeof first - 1 && same_bytes(bytes + at, first, sizeof first - 1)))
      return true;
  return false;
}

static void judge_opening(struct wire *wire, const uint8_t *bytes, size_t size,
                          uint32_t *batching) {
  static const char preface[] = "PRI * HTTP/2";
  wire->openings++;
  wire->is_tls = size > 1 && bytes[0] == HANDSHAKE && is_record_header(bytes);
  if (size >= sizeof preface - 1 && same_bytes(bytes, preface, sizeof preface - 1))
    *batching |= BATCHING_HTTP2;
}

static bool is_caselessly(const uint8_t *bytes, const char *lower, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i] + (bytes[i] >= 'A' && bytes[i] <= 'Z' ? 'a' - 'A' : 0) != lower[i]) return false;
  return true;
}

/* The head of an HTTP upload, whose sender waits for a go-ahead. The request is the next turn. */
static bool asks_to_continue(const uint8_t *bytes, size_t size) {
  static const char header[] = "\nexpect: 100-continue", blank_line[] = "\r\n\r\n";
  enum { HEADER_BYTES = sizeof header - 1, BLANK_BYTES = sizeof blank_line - 1 };
  if (size < HEADER_BYTES || bytes[0] != 'P' || /* POST, PUT or PATCH */
      !same_bytes(bytes + size - BLANK_BYTES, blank_line, BLANK_BYTES))
    return false;
  for (size_t at = 0; at <= size - HEADER_BYTES && at < SEARCHED_BYTES; at++)
    if (is_caselessly(bytes + at, header, HEADER_BYTES)) return true;
  return false;
}

bool wire_follow(struct wire *wire, const uint8_t *bytes, size_t size, bool opens_turn,
                 uint32_t *batching) {
  if (!wire->is_tls && opens_turn && wire->openings <= LAST_TURN_TO_START_TLS)
    judge_opening(wire, bytes, size, batching);
  if (!wire->is_tls) return !opens_turn || !asks_to_continue(bytes, size);
  if (!wire->shook_hands && offers_http2(bytes, size)) *batching |= BATCHING_HTTP2_OFFERED;
  return follow_records(wire, bytes, size);
}

bool wire_repeats(const uint8_t *bytes, size_t size) {
  /* A run of one byte, such as padding, repeats without meaning anything. */
  if (size <= SHORT_OPENING_BYTES || same_bytes(bytes, bytes + 1, SHORT_OPENING_BYTES))
    return false;
  for (size_t at = SHORT_OPENING_BYTES; at < size && at < SEARCHED_BYTES; at++) {
    size_t length = bytes[at - 1] == '\n' ? SHORT_OPENING_BYTES : LONG_OPENING_BYTES;
    if (length <= at && length <= size - at && same_bytes(bytes + at, bytes, length)) return true;
  }
  return false;
}
