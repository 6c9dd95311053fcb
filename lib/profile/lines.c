#include "profile/lines.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

struct line_source {
  gzFile file; /* zlib passes on what is not compressed */
  bool started, exhausted, put_back;
  GIConv utf16;       /* or NULL */
  GString *undecoded; /* bytes read, but not yet in `buffer` */
  GString *buffer;    /* UTF-8 */
  size_t consumed;    /* of `buffer` */
  GError *error;
};

bool lines_open(struct lines *lines, const char *path, GError **error) {
  bool is_stdin = !strcmp(path, "-");
  int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  gzFile file = fd < 0 ? NULL : gzdopen(fd, "rb");
  if (!file) return FAIL(error, "cannot read %s: %s.", path, g_strerror(errno));
  *lines = (struct lines){.name = g_strdup(is_stdin ? "standard input" : path),
                          .source = g_new(struct line_source, 1)};
  *lines->source = (struct line_source){
      .file = file, .undecoded = g_string_new(NULL), .buffer = g_string_new(NULL)};
  return true;
}

void lines_close(struct lines *lines) {
  struct line_source *source = lines->source;
  gzclose(source->file);
  if (source->utf16) g_iconv_close(source->utf16);
  g_string_free(source->undecoded, TRUE);
  g_string_free(source->buffer, TRUE);
  g_clear_error(&source->error);
  g_free(source);
  g_free(lines->name);
}

/* By the byte order mark, or else by the zeros in two ASCII characters. */
static GIConv open_utf16(const GString *start) {
  const guchar *byte = (const guchar *)start->str;
  if (start->len < 4) return NULL;
  if ((byte[0] == 0xff && byte[1] == 0xfe) || (byte[0] && !byte[1] && byte[2] && !byte[3]))
    return g_iconv_open("UTF-8", "UTF-16LE");
  if ((byte[0] == 0xfe && byte[1] == 0xff) || (!byte[0] && byte[1] && !byte[2] && byte[3]))
    return g_iconv_open("UTF-8", "UTF-16BE");
  return NULL;
}

/* Half a character at the end stays undecoded. A bad one becomes U+FFFD. */
static void decode_utf16(struct line_source *source) {
  char *in = source->undecoded->str;
  size_t in_left = source->undecoded->len;
  for (int cause = E2BIG; cause == E2BIG || cause == EILSEQ;) {
    char decoded[4096], *out = decoded;
    size_t out_left = sizeof decoded;
    cause = g_iconv(source->utf16, &in, &in_left, &out, &out_left) == (size_t)-1 ? errno : 0;
    g_string_append_len(source->buffer, decoded, out - decoded);
    if (cause != EILSEQ) continue;
    g_string_append_unichar(source->buffer, 0xfffd);
    in += 2;
    in_left -= 2;
  }
  g_string_erase(source->undecoded, 0, in - source->undecoded->str);
}

static void note_end(struct lines *lines) {
  struct line_source *source = lines->source;
  int cause = errno, status = Z_OK;
  gzerror(source->file, &status);
  source->exhausted = true;
  lines->cut_short = status == Z_BUF_ERROR;
  if (status == Z_OK || lines->cut_short) return;
  (void)FAIL(&source->error, "cannot read %s: %s.", lines->name,
             status == Z_ERRNO ? g_strerror(cause) : "its compressed data is damaged");
}

static void read_chunk(struct lines *lines) {
  struct line_source *source = lines->source;
  g_string_erase(source->buffer, 0, (gssize)source->consumed);
  source->consumed = 0;
  char chunk[CHUNK_BYTES];
  int count = gzread(source->file, chunk, sizeof chunk);
  if (count <= 0) {
    note_end(lines);
    return;
  }
  g_string_append_len(source->undecoded, chunk, count);
  if (!source->started) source->utf16 = open_utf16(source->undecoded);
  source->started = true;
  if (source->utf16) {
    decode_utf16(source);
  } else {
    g_string_append_len(source->buffer, chunk, count);
    g_string_truncate(source->undecoded, 0);
  }
}

/* Reads on until the buffer holds the whole of the next line, and returns its length. */
static size_t find_line_end(struct lines *lines) {
  struct line_source *source = lines->source;
  size_t length = 0;
  while (!source->error) {
    const char *start = source->buffer->str + source->consumed;
    size_t available = source->buffer->len - source->consumed;
    while (length < available && start[length] != '\n' && start[length] != '\r') length++;
    /* After a CR, the next byte tells whether the line end is CRLF. */
    if (length + 1 < available || source->exhausted) break;
    if (length > MAX_LINE_BYTES)
      (void)FAIL(&source->error, "%s:%zu: the line is longer than the limit of %d MiB.",
                 lines->name, lines->number + 1, MAX_LINE_BYTES >> 20);
    else
      read_chunk(lines);
  }
  return length;
}

/* Files that were joined have a byte order mark on any line. */
static void trim(struct lines *lines) {
  char *start = lines->text, *end = start + lines->length;
  if (end - start >= 3 && !memcmp(start, UTF8_BOM, 3)) start += 3;
  while (start < end && g_ascii_isspace(*start)) start++;
  while (end > start && g_ascii_isspace(end[-1])) end--;
  *end = '\0';
  lines->text = start;
  lines->length = (size_t)(end - start);
}

bool lines_next(struct lines *lines) {
  struct line_source *source = lines->source;
  if (source->put_back) {
    source->put_back = false;
    return true;
  }
  do {
    lines->length = find_line_end(lines);
    if (source->error || source->consumed == source->buffer->len) return false;
    lines->text = source->buffer->str + source->consumed;
    const char *end = lines->text + lines->length;
    lines->ended = *end != '\0';
    source->consumed += lines->length + lines->ended + (end[0] == '\r' && end[1] == '\n');
    lines->number++;
    trim(lines);
  } while (!lines->length);
  return true;
}

void lines_put_back(struct lines *lines) { lines->source->put_back = true; }

bool lines_check(const struct lines *lines, GError **error) {
  return !lines->source->error || FAIL(error, "%s", lines->source->error->message);
}
