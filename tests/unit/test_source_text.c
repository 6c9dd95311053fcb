/* Lines of a source file have the numbers that a compiler gives them. */
#include "profile/source_text.h"
#include "unit.h"

#include <unistd.h>

/* Enough for line ends to fall on the edges of blocks. */
enum { LINES = 40000 };

START_TEST(any_mix_of_line_ends_gives_the_same_lines) {
  static const char *const ends[] = {"\n", "\r\n", "\r"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) bytes = g_string_new("1");
  for (int number = 2; number <= LINES; number++)
    g_string_append_printf(bytes, "%s%d", ends[g_rand_int_range(random, 0, 3)], number);
  g_autofree char *path = NULL;
  close(g_file_open_tmp(NULL, &path, NULL));
  ck_assert(g_file_set_contents(path, bytes->str, -1, NULL));
  struct source_text *text = source_text_scan(path);
  for (uint32_t first = 1; first <= LINES; first += 97) {
    g_autoptr(GPtrArray) lines = source_text_lines(text, first, 100);
    ck_assert_uint_eq(lines->len, MIN(100, LINES + 1 - first));
    for (guint i = 0; i < lines->len; i++) {
      g_autofree char *expected = g_strdup_printf("%u", first + i);
      ck_assert_str_eq(lines->pdata[i], expected);
    }
  }
  source_text_free(text);
  unlink(path);
}

UNIT_MAIN("source_text", any_mix_of_line_ends_gives_the_same_lines)
