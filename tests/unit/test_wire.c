/* What a server's reads say about its requests. */
#include "runtime/requests/wire.h"
#include "stage/requests.h"
#include "unit.h"

#include <glib.h>

enum { CHANGE_CIPHER = 20, ALERT, HANDSHAKE, DATA };

static void add_record(GByteArray *stream, uint8_t type, uint16_t length) {
  const uint8_t header[] = {type, 3, 3, length >> 8, length & UINT8_MAX}, filler = DATA;
  g_byte_array_append(stream, header, sizeof header);
  for (int i = 0; i < length; i++) g_byte_array_append(stream, &filler, 1);
}

/* Whether any piece of one record, cut at random, is taken for a request. */
static bool send_in_pieces(struct wire *wire, GRand *random, uint8_t type, uint16_t length) {
  g_autoptr(GByteArray) stream = g_byte_array_new();
  add_record(stream, type, length);
  uint32_t batching = 0;
  bool request = false;
  for (guint at = 0, size = 0; at < stream->len; at += size) {
    guint wanted = (guint)g_rand_int_range(random, wire->is_tls ? 1 : 2, 9);
    size = MIN(wanted, stream->len - at);
    request |= wire_follow(wire, stream->data + at, size, true, &batching);
  }
  ck_assert_uint_eq(batching, 0);
  return request;
}

START_TEST(only_data_is_a_request_however_records_are_cut) {
  g_autoptr(GRand) random = g_rand_new_with_seed(13);
  for (int round = 0; round < 200; round++) {
    struct wire wire = {0};
    bool old = g_rand_boolean(random);
    ck_assert(!send_in_pieces(&wire, random, HANDSHAKE, 300));
    ck_assert(!send_in_pieces(&wire, random, CHANGE_CIPHER, 1));
    ck_assert(!send_in_pieces(&wire, random, old ? HANDSHAKE : DATA, old ? 40 : 69));
    for (int i = 0; i < 3; i++)
      ck_assert(send_in_pieces(&wire, random, DATA, (uint16_t)g_rand_int_range(random, 20, 600)));
    ck_assert(!send_in_pieces(&wire, random, old ? ALERT : DATA, old ? 26 : 19));
  }
}
END_TEST

START_TEST(noise_is_read_within_its_bounds) {
  g_autoptr(GRand) random = g_rand_new_with_seed(14);
  for (int round = 0; round < 2000; round++) {
    struct wire wire = {0};
    uint32_t batching = 0;
    size_t size = (size_t)g_rand_int_range(random, 1, 40);
    g_autofree uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++) bytes[i] = "\26\3\0\2\27\n"[g_rand_int_range(random, 0, 6)];
    bool request = wire_follow(&wire, bytes, size, true, &batching);
    ck_assert(request || wire.is_tls);
    ck_assert(!wire_repeats(bytes, size) || size >= 8);
  }
}
END_TEST

#define REPEATS(text) wire_repeats((const uint8_t *)(text), sizeof(text) - 1)

START_TEST(a_second_request_in_a_read_is_noticed) {
  ck_assert(REPEATS("GET /a HTTP/1.1\r\n\r\nGET /b HTTP/1.1\r\n\r\n"));
  ck_assert(REPEATS("*2\r\n$3\r\nGET\r\n$1\r\na\r\n*2\r\n$3\r\nGET\r\n$1\r\nb\r\n"));
  ck_assert(REPEATS("Q\0\0\0\x0dselect 1\0Q\0\0\0\x0dselect 2\0"));
  ck_assert(!REPEATS("GET /a HTTP/1.1\r\nHost: GET /\r\n\r\n"));
  ck_assert(!REPEATS("*2\r\n$3\r\nGET\r\n$1\r\na\r\n"));
  ck_assert(!REPEATS("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"));
}
END_TEST

UNIT_MAIN("wire", only_data_is_a_request_however_records_are_cut, noise_is_read_within_its_bounds,
          a_second_request_in_a_read_is_noticed)
