/* Messages that follow each other read as one, so each part is written as a profile of its own,
 * and the whole is never in memory. */
#include "common/numbering.h"
#include "common/text.h"
#include "formats/export.h"
#include "pprof.pb-c.h"

#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16, GZIP_WINDOW = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };

struct pprof {
  const struct export *export;
  FILE *out;
  z_stream gzip;
  GByteArray *uncompressed;
  GHashTable *strings, *mappings;
  bool *function_written;
};

static void compress_pending(struct pprof *pprof, int flush) {
  pprof->gzip.next_in = pprof->uncompressed->data;
  pprof->gzip.avail_in = pprof->uncompressed->len;
  do {
    Bytef chunk[CHUNK_BYTES];
    pprof->gzip.next_out = chunk;
    pprof->gzip.avail_out = sizeof chunk;
    deflate(&pprof->gzip, flush);
    fwrite(chunk, 1, sizeof chunk - pprof->gzip.avail_out, pprof->out);
    pprof->gzip.next_out = NULL;
  } while (!pprof->gzip.avail_out);
  g_byte_array_set_size(pprof->uncompressed, 0);
}

static void emit(struct pprof *pprof, const Pprof__Profile *part) {
  GByteArray *bytes = pprof->uncompressed;
  guint start = bytes->len;
  g_byte_array_set_size(bytes, start + (guint)pprof__profile__get_packed_size(part));
  pprof__profile__pack(part, bytes->data + start);
  if (bytes->len >= CHUNK_BYTES) compress_pending(pprof, Z_NO_FLUSH);
}

/* Writes a profile that holds just one entry of a repeated field. */
#define EMIT(pprof, field, entry)                                                                  \
  do {                                                                                             \
    __typeof__(entry) entries[] = {entry};                                                         \
    Pprof__Profile part = PPROF__PROFILE__INIT;                                                    \
    part.n_##field = 1;                                                                            \
    part.field = entries;                                                                          \
    emit(pprof, &part);                                                                            \
  } while (0)

static int64_t string_index(struct pprof *pprof, const char *text) {
  uint32_t next = g_hash_table_size(pprof->strings);
  uint32_t index = names_number(pprof->strings, text, next);
  if (index == next) EMIT(pprof, strings, (char *)text);
  return index;
}

/* Says that names are resolved, so that pprof does not look for the file. */
static uint64_t mapping_id(struct pprof *pprof, const char *module) {
  uint32_t next = g_hash_table_size(pprof->mappings) + 1;
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = names_number(pprof->mappings, module, next);
  if (mapping.id != next) return mapping.id;
  mapping.filename = string_index(pprof, module);
  mapping.has_functions = mapping.has_filenames = true;
  mapping.has_line_numbers = mapping.has_inline_frames = true;
  EMIT(pprof, mapping, &mapping);
  return mapping.id;
}

/* pprof takes the first mapping for the program. */
static void emit_program(struct pprof *pprof) {
  const struct run *run = pprof->export->first_run;
  for (unsigned i = 0; i < run->modules->len; i++) {
    const struct module *module = RUN_AT(run, modules, module, i);
    g_autofree char *path = text_printable(module->path);
    if (module->is_executable && module->has_lines) mapping_id(pprof, path);
  }
}

static void emit_sample_types(struct pprof *pprof) {
  const struct export *export = pprof->export;
  for (unsigned i = 0; i < export->measure_count; i++) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_index(pprof, export->measures[i].name);
    type.unit = string_index(pprof, export->measures[i].unit);
    EMIT(pprof, sample_type, &type);
  }
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.default_sample_type = string_index(pprof, export->measures[0].name);
  emit(pprof, &part);
}

static uint64_t function_id(struct pprof *pprof, uint32_t index) {
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = index + 1;
  if (pprof->function_written[index]) return function.id;
  pprof->function_written[index] = true;
  function.name = string_index(pprof, EXPORT_FUNCTION(pprof->export, index)->name);
  function.filename = string_index(pprof, EXPORT_FUNCTION(pprof->export, index)->file);
  EMIT(pprof, function, &function);
  return function.id;
}

static void emit_location(struct pprof *pprof, uint32_t place) {
  uint32_t function = pprof->export->function_of_place[place];
  Pprof__Line line = PPROF__LINE__INIT, *lines[] = {&line};
  line.function_id = function_id(pprof, function);
  line.line = CALLTREE_PLACE(pprof->export->tree, place)->line;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = place + 1;
  location.mapping_id = mapping_id(pprof, EXPORT_FUNCTION(pprof->export, function)->module);
  location.n_line = 1;
  location.line = lines;
  EMIT(pprof, location, &location);
}

/* `path` is room to work in. */
static void emit_sample(struct pprof *pprof, uint32_t node, GArray *path, bool *place_written) {
  const struct export *export = pprof->export;
  int64_t values[MAX_MEASURES] = {0}, any = 0;
  for (unsigned i = 0; i < export->measure_count; i++)
    any |= values[i] = export->measures[i].self[node];
  if (!any) return;
  g_array_set_size(path, 0);
  for (; node; node = CALLTREE_NODE(export->tree, node)->parent) {
    uint32_t place = CALLTREE_NODE(export->tree, node)->place;
    if (!place_written[place]) emit_location(pprof, place);
    place_written[place] = true;
    g_array_append_vals(path, &(uint64_t){place + 1}, 1);
  }
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.n_location_id = path->len;
  sample.location_id = &g_array_index(path, uint64_t, 0);
  sample.n_value = export->measure_count;
  sample.value = values;
  EMIT(pprof, sample, &sample);
}

void pprof_write(const struct export *export, FILE *out) {
  g_autoptr(GByteArray) uncompressed = g_byte_array_new();
  g_autoptr(GHashTable) strings = names_new(), mappings = names_new();
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  g_autofree bool *function_written = g_new0(bool, export->functions->len);
  g_autofree bool *place_written = g_new0(bool, export->tree->places->len);
  struct pprof pprof = {export, out, {0}, uncompressed, strings, mappings, function_written};
  if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, ZLIB_MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    g_error("out of memory");
  string_index(&pprof, ""); /* must be the first */
  emit_sample_types(&pprof);
  emit_program(&pprof);
  for (uint32_t i = 1; i < export->tree->nodes->len; i++)
    emit_sample(&pprof, i, path, place_written);
  compress_pending(&pprof, Z_FINISH);
  deflateEnd(&pprof.gzip);
}
