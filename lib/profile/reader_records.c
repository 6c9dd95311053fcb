#include "profile/reader_records.h"

#include "common/error.h"
#include "profile/flow_record.h"

bool record_read_header(struct run *run, const json_t *record, GError **error) {
  const json_t *command = json_object_get(record, "command");
  for (size_t i = 0; i < json_array_size(command); i++)
    g_ptr_array_add(run->command,
                    (void *)run_intern(run, json_string_value(json_array_get(command, i))));
  if (!row_decode(&run_row, record, run, run, error)) return false;
  return (run->sample_weight && SECOND % run->sample_weight == 0) ||
         FAIL(error, "\"sample_weight\" is not valid");
}

static bool append(GArray *array, const void *entry, GError **error) {
  if (array->len >= MAX_ENTRIES)
    return FAIL(error, "a table has more than the limit of %d entries", MAX_ENTRIES);
  g_array_append_vals(array, entry, 1);
  return true;
}

static bool read_entries(struct run *run, enum table_id table, const json_t *record,
                         const json_t *rows, GError **error) {
  GArray *array = *table_array(run, table);
  const json_t *first = json_object_get(record, "first");
  if (!json_is_integer(first) || json_integer_value(first) != array->len)
    return FAIL(error, "an earlier record of %s is missing or repeated", tables[table].name);
  g_autofree void *entry = g_malloc0(tables[table].row.size);
  for (size_t i = 0; i < json_array_size(rows); i++)
    if (!row_decode(&tables[table].row, json_array_get(rows, i), run, entry, error) ||
        !append(array, entry, error))
      return false;
  return true;
}

static bool grow_entry(struct run *run, enum table_id table, const json_t *row, GError **error) {
  const json_t *index = json_array_get(row, 0);
  if (!json_is_integer(index) ||
      (uint64_t)json_integer_value(index) >= (*table_array(run, table))->len)
    return FAIL(error, "it adds to one of the %s that does not exist", tables[table].name);
  void *entry = table_entry(run, table, (size_t)json_integer_value(index));
  size_t next = 1;
  for (const struct column *column = tables[table].row.columns; column->name; column++) {
    if (column->type != COLUMN_TOTAL) continue;
    const json_t *gain = json_array_get(row, next++);
    if (!gain && column->later) continue;
    int64_t *total = column_number(column, entry);
    if (!json_is_integer(gain) || json_integer_value(gain) < -*total ||
        json_integer_value(gain) > MAX_TOTAL - *total)
      return FAIL(error, "the growth of \"%s\" is not valid", column->name);
    *total += json_integer_value(gain);
  }
  return true;
}

/* TABLE_COUNT if there is none of that name. */
static enum table_id find_table(const char *name) {
  enum table_id table = 0;
  while (table < TABLE_COUNT && g_strcmp0(tables[table].name, name) != 0) table++;
  return table;
}

static bool fail_unknown(GError **error) {
  g_set_error_literal(error, g_quark_from_static_string("causal"), RECORD_UNKNOWN, "unknown");
  return false;
}

static bool read_growth(struct run *run, const json_t *record, const json_t *rows, GError **error) {
  enum table_id table = find_table(json_string_value(json_object_get(record, "table")));
  if (table == TABLE_COUNT) return fail_unknown(error);
  for (size_t i = 0; i < json_array_size(rows); i++)
    if (!grow_entry(run, table, json_array_get(rows, i), error)) return false;
  return true;
}

static bool read_work(const struct run *run, const json_t *times, struct measurement *measurement,
                      GError **error) {
  if (!times) return true;
  size_t count = json_array_size(times);
  bool valid = json_is_array(times) && count <= MIN(run->kinds->len, MOST_THREAD_KINDS);
  measurement->worked_ns = g_array_new(FALSE, FALSE, sizeof(duration_ns));
  for (size_t i = 0; valid && i < count; i++) {
    duration_ns time_ns = json_integer_value(json_array_get(times, i));
    valid = json_is_integer(json_array_get(times, i)) && time_ns >= 0 && time_ns <= MAX_TOTAL;
    g_array_append_val(measurement->worked_ns, time_ns);
  }
  return valid || FAIL(error, "the work of a measurement is not valid");
}

static bool read_cycles(const json_t *count, struct measurement *measurement, GError **error) {
  measurement->cycles = (uint32_t)json_integer_value(count);
  return !count || (json_is_integer(count) && json_integer_value(count) == measurement->cycles) ||
         FAIL(error, "the cycles of a measurement are not valid");
}

static bool read_measurement(struct run *run, const json_t *row, GError **error) {
  struct measurement measurement = {0};
  if (!row_decode(&measurement_row, row, run, &measurement, error) ||
      !append(run->measurements, &measurement, error))
    return false;
  const json_t *latencies = json_array_get(row, row_width(&measurement_row));
  struct measurement *added = RUN_AT(run, measurements, measurement, run->measurements->len - 1);
  if (!read_work(run, json_array_get(row, row_width(&measurement_row) + 1), added, error) ||
      !read_cycles(json_array_get(row, row_width(&measurement_row) + 2), added, error))
    return false;
  if (!latencies || json_is_null(latencies)) return true;
  added->latencies = histogram_new();
  return histogram_decode(latencies, added->latencies, error);
}

static bool read_experiment(struct run *run, const json_t *row, GError **error) {
  const json_t *measurements = json_array_get(row, row_width(&experiment_row));
  struct experiment experiment = {.first_measurement = run->measurements->len,
                                  .measurement_count = (uint32_t)json_array_size(measurements)};
  if (!row_decode(&experiment_row, row, run, &experiment, error)) return false;
  json_auto_t *tail = json_array();
  for (size_t i = row_width(&experiment_row) + 1; i < json_array_size(row); i++)
    json_array_append(tail, json_array_get(row, i));
  if (!row_decode(&experiment_tail, tail, run, &experiment, error)) return false;
  if (!json_is_array(measurements)) return FAIL(error, "an experiment lacks its measurements");
  for (size_t i = 0; i < experiment.measurement_count; i++)
    if (!read_measurement(run, json_array_get(measurements, i), error)) return false;
  return append(run->experiments, &experiment, error);
}

static bool read_experiments(struct run *run, const json_t *rows, GError **error) {
  for (size_t i = 0; i < json_array_size(rows); i++)
    if (!read_experiment(run, json_array_get(rows, i), error)) return false;
  return true;
}

static bool check_rows(const json_t *rows, GError **error) {
  return json_is_array(rows) || FAIL(error, "\"rows\" is missing");
}

bool record_read(struct run *run, const char *type, const json_t *record, GError **error) {
  const json_t *rows = json_object_get(record, "rows");
  if (!strcmp(type, "totals")) return row_decode(&totals_row, record, run, &run->totals, error);
  if (!strcmp(type, "flows")) return flows_decode(run, record, error);
  if (!strcmp(type, "experiments"))
    return check_rows(rows, error) && read_experiments(run, rows, error);
  if (!strcmp(type, "growth"))
    return check_rows(rows, error) && read_growth(run, record, rows, error);
  enum table_id table = find_table(type);
  if (table == TABLE_COUNT) return fail_unknown(error);
  return check_rows(rows, error) && read_entries(run, table, record, rows, error);
}
