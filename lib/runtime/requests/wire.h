/* Judges the bytes that a client sends, knowing as little of protocols as will do. Pure functions.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TLS_HEADER_BYTES = 5 };

/* Where a connection stands in its stream of TLS records. All zero for a new one. */
struct wire {
  uint16_t record_left; /* bytes */
  uint8_t header[TLS_HEADER_BYTES], header_bytes;
  uint8_t openings; /* turns that it began in plain text, as far as that matters */
  bool is_tls, shook_hands;
};

/* Follows the next bytes, of which there is at least one. Returns whether they hold any of a
 * request, and not only a TLS handshake or alert, or a plea to send one. `opens_turn` says that no
 * request is waiting. Adds to `batching`, of enum requests_batching. */
bool wire_follow(struct wire *wire, const uint8_t *bytes, size_t size, bool opens_turn,
                 uint32_t *batching);

/* Whether the opening bytes of a request come again, as they do if a second follows it. */
bool wire_repeats(const uint8_t *bytes, size_t size);
