#include "profile/writer.h"

#include "profile/flow_record.h"
#include "profile/output.h"
#include "profile/schema.h"

/* Keeps lines short, so that a reader's memory does not depend on the size of a run. */
enum { ROWS_PER_RECORD = 256 };

struct profile_writer {
  const struct run *run;
  struct output *output; /* NULL if the lines stay in `pending` */
  GString *pending;      /* lines that the file has not taken yet; they count as written below */
  bool has_header;
  GArray *written[TABLE_COUNT]; /* each table as the file has it */
  uint32_t written_experiments;
  uint64_t forgotten_experiments, lost_experiments;
  uint64_t written_flows; /* their revision */
  json_t *written_totals;
};

static int add_bytes(const char *bytes, size_t length, void *string) {
  g_string_append_len(string, bytes, (gssize)length);
  return 0;
}

static json_t *record_new(const struct profile_writer *writer, const char *type) {
  return json_pack("{ssss}", "type", type, "run", writer->run->id);
}

/* Takes the record over. */
static void emit(struct profile_writer *writer, json_t *record) {
  json_dump_callback(record, add_bytes, writer->pending, JSON_COMPACT);
  g_string_append_c(writer->pending, '\n');
  json_decref(record);
}

/* Writes `rows`, if there are any, and empties it. Takes over `value`, a field named `key`. */
static void emit_rows(struct profile_writer *writer, const char *type, const char *key,
                      json_t *value, json_t *rows) {
  json_t *record = record_new(writer, type);
  if (key) json_object_set_new(record, key, value);
  json_object_set(record, "rows", rows);
  if (json_array_size(rows))
    emit(writer, record);
  else
    json_decref(record);
  json_array_clear(rows);
}

static bool ends_record(const json_t *rows, unsigned index, unsigned count) {
  return json_array_size(rows) == ROWS_PER_RECORD || index + 1 == count;
}

static void emit_header(struct profile_writer *writer) {
  const struct run *run = writer->run;
  json_t *command = json_array();
  for (unsigned i = 0; i < run->command->len; i++) {
    g_autofree char *word = g_utf8_make_valid(run->command->pdata[i], -1);
    json_array_append_new(command, json_string(word));
  }
  json_t *record = json_pack("{sssissssso}", "format", "causal", "version", FORMAT_VERSION, "type",
                             "run", "run", run->id, "command", command);
  row_encode_fields(&run_row, run, record);
  emit(writer, record);
  writer->has_header = true;
}

static void emit_new_entries(struct profile_writer *writer, enum table_id table) {
  json_auto_t *rows = json_array();
  GArray *written = writer->written[table];
  unsigned count = (*table_array(writer->run, table))->len;
  for (unsigned i = written->len; i < count; i++) {
    const void *entry = table_entry(writer->run, table, i);
    json_array_append_new(rows, row_encode(&tables[table].row, entry));
    g_array_append_vals(written, entry, 1);
    if (ends_record(rows, i, count))
      emit_rows(writer, tables[table].name, "first",
                json_integer(i + 1 - (json_int_t)json_array_size(rows)), rows);
  }
}

static int64_t growth_of(const struct column *column, const void *before, const void *now) {
  return ns_clamp(*column_number(column, now), 0, MAX_TOTAL) -
         ns_clamp(*column_number(column, before), 0, MAX_TOTAL);
}

/* The index and what each total gained, or NULL if none changed. */
static json_t *growth_row(const struct row_type *type, unsigned index, const void *before,
                          const void *now) {
  bool changed = false;
  for (const struct column *column = type->columns; column->name; column++)
    changed |= column->type == COLUMN_TOTAL && growth_of(column, before, now);
  if (!changed) return NULL;
  json_t *row = json_pack("[I]", (json_int_t)index);
  for (const struct column *column = type->columns; column->name; column++)
    if (column->type == COLUMN_TOTAL)
      json_array_append_new(row, json_integer(growth_of(column, before, now)));
  return row;
}

static void emit_growth(struct profile_writer *writer, enum table_id table) {
  const struct row_type *type = &tables[table].row;
  json_auto_t *rows = json_array();
  GArray *written = writer->written[table];
  for (unsigned i = 0; i < written->len; i++) {
    void *before = written->data + (size_t)i * type->size;
    const void *now = table_entry(writer->run, table, i);
    if (memcmp(before, now, type->size) != 0) {
      json_t *row = growth_row(type, i, before, now);
      if (row) json_array_append_new(rows, row);
      memcpy(before, now, type->size);
    }
    if (ends_record(rows, i, written->len))
      emit_rows(writer, "growth", "table", json_string(tables[table].name), rows);
  }
}

static json_t *encode_measurement(const struct measurement *measurement) {
  json_t *row = row_encode(&measurement_row, measurement);
  const GArray *worked_ns = measurement->worked_ns;
  if (measurement->latencies || worked_ns)
    json_array_append_new(row, measurement->latencies ? histogram_encode(measurement->latencies)
                                                      : json_null());
  if (!worked_ns) return row;
  json_t *times = json_array();
  for (guint i = 0; i < worked_ns->len; i++)
    json_array_append_new(
        times, json_integer(ns_clamp(g_array_index(worked_ns, duration_ns, i), 0, MAX_TOTAL)));
  json_array_append_new(row, times);
  if (measurement->cycles) json_array_append_new(row, json_integer(measurement->cycles));
  return row;
}

static json_t *encode_experiment(const struct run *run, const struct experiment *experiment) {
  json_t *measurements = json_array();
  for (uint32_t i = 0; i < experiment->measurement_count; i++)
    json_array_append_new(measurements,
                          encode_measurement(RUN_AT(run, measurements, measurement,
                                                    experiment->first_measurement + i)));
  json_t *row = row_encode(&experiment_row, experiment);
  json_array_append_new(row, measurements);
  if (!experiment->group_number && !experiment->slows && !experiment->slot) return row;
  json_auto_t *tail = row_encode(&experiment_tail, experiment);
  json_array_extend(row, tail);
  return row;
}

static void emit_experiments(struct profile_writer *writer) {
  const struct run *run = writer->run;
  json_auto_t *rows = json_array();
  for (unsigned i = writer->written_experiments; i < run->experiments->len; i++) {
    json_array_append_new(rows, encode_experiment(run, RUN_AT(run, experiments, experiment, i)));
    if (ends_record(rows, i, run->experiments->len))
      emit_rows(writer, "experiments", NULL, NULL, rows);
  }
  writer->written_experiments = run->experiments->len;
}

static void emit_flows(struct profile_writer *writer) {
  const struct flow_data *flows = writer->run->flows;
  if (!flows || flows->revision == writer->written_flows) return;
  json_t *record = record_new(writer, "flows");
  flows_encode(flows, record);
  emit(writer, record);
  writer->written_flows = flows->revision;
}

static void emit_totals(struct profile_writer *writer) {
  json_auto_t *record = record_new(writer, "totals");
  row_encode_fields(&totals_row, &writer->run->totals, record);
  if (json_equal(record, writer->written_totals)) return;
  json_decref(writer->written_totals);
  writer->written_totals = json_incref(record);
  emit(writer, json_incref(record));
}

/* Whatever a record refers to comes before it, so that a file cut anywhere is whole. */
static void emit_news(struct profile_writer *writer, bool with_samples) {
  if (!writer->has_header) emit_header(writer);
  /* Time is set against visits, so their totals are written together. */
  for (enum table_id table = TABLE_TARGETS; with_samples && table < TABLE_SAMPLES; table++)
    emit_growth(writer, table);
  for (enum table_id table = 0; table < TABLE_SAMPLES; table++) emit_new_entries(writer, table);
  emit_experiments(writer);
  if (with_samples) {
    emit_flows(writer);
    emit_growth(writer, TABLE_SAMPLES);
    emit_new_entries(writer, TABLE_SAMPLES);
  }
  emit_totals(writer);
}

static void start_over(struct profile_writer *writer) {
  g_string_truncate(writer->pending, 0);
  for (enum table_id table = 0; table < TABLE_COUNT; table++)
    g_array_set_size(writer->written[table], 0);
  json_decref(g_steal_pointer(&writer->written_totals));
  writer->has_header = false;
  writer->written_experiments = 0;
  writer->written_flows = 0;
  writer->lost_experiments = writer->forgotten_experiments;
}

/* Adds nothing while older lines wait, so that a full disk does not fill memory too. */
static bool flush(struct profile_writer *writer, bool with_samples, GError **error) {
  if (output_start_over(writer->output)) start_over(writer);
  if (writer->run->totals.finished) {
    g_autofree char *tag = g_strdup_printf("\"run\":\"%s\"", writer->run->id);
    output_restore(writer->output, tag);
  }
  if (!output_append(writer->output, writer->pending, error)) return false;
  emit_news(writer, with_samples);
  return output_append(writer->output, writer->pending, error);
}

char *profile_writer_take_news(struct profile_writer *writer) {
  g_autofree char *news = output_take_news(writer->output);
  if (!news || !writer->lost_experiments) return g_steal_pointer(&news);
  return g_strdup_printf("%s\nIts first %" G_GUINT64_FORMAT
                         " experiments were only in that file, and are lost.",
                         news, writer->lost_experiments);
}

bool profile_writer_flush(struct profile_writer *writer, GError **error) {
  return flush(writer, true, error);
}

bool profile_writer_flush_experiments(struct profile_writer *writer, GError **error) {
  return flush(writer, false, error);
}

void profile_writer_forget_experiments(struct profile_writer *writer, uint32_t count,
                                       G_GNUC_UNUSED uint32_t measurements) {
  writer->written_experiments -= MIN(count, writer->written_experiments);
  writer->forgotten_experiments += count;
}

static struct profile_writer *writer_new(const struct run *run, struct output *output) {
  struct profile_writer *writer = g_new(struct profile_writer, 1);
  *writer = (struct profile_writer){run, output, g_string_new(NULL)};
  for (enum table_id table = 0; table < TABLE_COUNT; table++)
    writer->written[table] = g_array_new(FALSE, FALSE, tables[table].row.size);
  return writer;
}

struct profile_writer *profile_writer_open(const char *path, const struct run *run,
                                           GError **error) {
  struct output *output = output_open(path, error);
  return output ? writer_new(run, output) : NULL;
}

void profile_writer_close(struct profile_writer *writer) {
  if (!writer) return;
  output_close(writer->output);
  for (enum table_id table = 0; table < TABLE_COUNT; table++) g_array_unref(writer->written[table]);
  json_decref(writer->written_totals);
  g_string_free(writer->pending, TRUE);
  g_free(writer);
}

void profile_write_run(const struct run *run, FILE *out) {
  struct profile_writer *writer = writer_new(run, NULL);
  emit_news(writer, true);
  (void)fwrite(writer->pending->str, 1, writer->pending->len, out);
  profile_writer_close(writer);
}
