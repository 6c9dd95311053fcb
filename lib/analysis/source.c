#include "analysis/source.h"

#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

/* Regular files only, so that a path in a profile cannot leave us waiting on a pipe. */
static char *read_text(const char *path) {
  struct stat status;
  char *text = NULL;
  gsize size = 0;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
      status.st_size > MAX_SOURCE_BYTES || !g_file_get_contents(path, &text, &size, NULL))
    return NULL;
  if (strlen(text) != size) g_clear_pointer(&text, g_free);
  return text;
}

static enum source_state state_of(const GPtrArray *runs, const char *path, const char *text) {
  if (!text) return SOURCE_MISSING;
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  enum source_state state = SOURCE_UNVERIFIED;
  for (guint i = 0; i < runs->len; i++) {
    const struct run *run = runs->pdata[i];
    for (guint j = 0; j < run->files->len; j++) {
      const struct source_file *file = RUN_AT(run, files, source_file, j);
      if (!*file->sha256 || strcmp(file->path, path) != 0) continue;
      if (strcmp(file->sha256, hash) != 0) return SOURCE_CHANGED;
      state = SOURCE_SAME;
    }
  }
  return state;
}

static GPtrArray *split_lines(const char *text) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  if (text && g_str_has_prefix(text, "\xef\xbb\xbf")) text += 3;
  while (text && *text) {
    size_t length = strcspn(text, "\n");
    bool has_return = length && text[length - 1] == '\r';
    g_ptr_array_add(lines, g_utf8_make_valid(text, (gssize)(length - has_return)));
    text += length + (text[length] == '\n');
  }
  return lines;
}

struct source *source_load(const GPtrArray *runs, const char *path, const char *directory) {
  g_autofree char *text = read_text(path);
  enum source_state state = state_of(runs, path, text);
  for (const char *tail = path; directory && tail && state != SOURCE_SAME;
       tail = *tail ? strchr(tail + 1, '/') : NULL) {
    g_autofree char *candidate = g_build_filename(directory, tail, NULL);
    g_autofree char *other = read_text(candidate);
    enum source_state other_state = state_of(runs, path, other);
    if (text && other_state != SOURCE_SAME) continue;
    g_free(text);
    text = g_steal_pointer(&other);
    state = other_state;
  }
  struct source *source = g_new(struct source, 1);
  *source = (struct source){state, split_lines(text)};
  return source;
}

void source_free(struct source *source) {
  if (!source) return;
  g_ptr_array_unref(source->lines);
  g_free(source);
}

const char *source_line(const struct source *source, uint32_t line) {
  return line >= 1 && line <= source->lines->len ? source->lines->pdata[line - 1] : NULL;
}

const char *source_state_name(enum source_state state) {
  static const char *const names[] = {[SOURCE_SAME] = "same",
                                      [SOURCE_CHANGED] = "changed",
                                      [SOURCE_UNVERIFIED] = "unverified",
                                      [SOURCE_MISSING] = "missing"};
  return names[state];
}
