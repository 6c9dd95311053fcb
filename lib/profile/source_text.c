#include "profile/source_text.h"

#include "common/text.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LINES_PER_MARK = 64, BLOCK_BYTES = 1 << 16, MAX_SOURCE_BYTES = 64 << 20 };

static FILE *open_source(const char *path) {
  struct stat status;
  bool readable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
                  status.st_size <= MAX_SOURCE_BYTES;
  return readable ? fopen(path, "re") : NULL;
}

/* As compilers have it, a lone carriage return ends a line too. */
static bool ends_line(int byte, int next) { return byte == '\n' || (byte == '\r' && next != '\n'); }

/* Returns whether it is text. */
static bool scan(FILE *stream, GChecksum *hash, GArray *marks) {
  g_autofree char *block = g_malloc(BLOCK_BYTES);
  long offset = 0, lines = 0;
  char last = '\n';
  for (size_t size = 0; (size = fread(block, 1, BLOCK_BYTES, stream)); offset += (long)size) {
    if (memchr(block, '\0', size)) return false;
    g_checksum_update(hash, (const guchar *)block, (gssize)size);
    for (size_t i = 0; i < size; last = block[i++])
      if (ends_line(last, block[i]) && lines++ % LINES_PER_MARK == 0)
        g_array_append_vals(marks, &(long){offset + (long)i}, 1);
  }
  return true;
}

struct source_text *source_text_scan(const char *path) {
  FILE *stream = open_source(path);
  if (!stream) return NULL;
  g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(long));
  bool is_text = scan(stream, hash, marks);
  fclose(stream);
  if (!is_text) return NULL;
  struct source_text *text = g_new(struct source_text, 1);
  *text = (struct source_text){g_strdup(path), g_strdup(g_checksum_get_string(hash)),
                               g_steal_pointer(&marks)};
  return text;
}

void source_text_free(struct source_text *text) {
  if (!text) return;
  g_free(text->path);
  g_free(text->sha256);
  g_array_unref(text->marks);
  g_free(text);
}

/* False at the end of the file. */
static bool read_line(FILE *stream, GString *line) {
  int byte = getc_unlocked(stream);
  if (byte == EOF) return false;
  for (g_string_truncate(line, 0); byte != EOF; byte = getc_unlocked(stream)) {
    if (ends_line(byte, byte == '\r' ? ungetc(getc_unlocked(stream), stream) : EOF)) break;
    if (byte != '\r') g_string_append_c(line, (char)byte);
  }
  return true;
}

GPtrArray *source_text_lines(const struct source_text *text, uint32_t first, uint32_t count) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  uint32_t mark = (first - 1) / LINES_PER_MARK;
  FILE *stream = text && first && mark < text->marks->len ? open_source(text->path) : NULL;
  if (!stream) return lines;
  g_autoptr(GString) line = g_string_new(NULL);
  bool found = fseek(stream, g_array_index(text->marks, long, mark), SEEK_SET) == 0;
  for (uint32_t number = mark * LINES_PER_MARK + 1;
       found && lines->len < count && read_line(stream, line); number++) {
    if (number < first) continue;
    text_decode(line);
    g_ptr_array_add(lines, g_strdup(line->str));
  }
  fclose(stream);
  return lines;
}
