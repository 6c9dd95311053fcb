/* One line of a Coz profile, in any of its spellings. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum coz_type {
  COZ_UNKNOWN,
  COZ_STARTUP,
  COZ_SHUTDOWN,
  COZ_RUNTIME,
  COZ_EXPERIMENT,
  COZ_THROUGHPUT,
  COZ_LATENCY,
  COZ_SAMPLES,
};

struct coz_record {
  enum coz_type type;
  json_t *fields; /* or NULL; the caller releases it */
};

struct coz_record coz_record_parse(const char *line);

/* NULL if the field is missing. */
const char *coz_text(const struct coz_record *record, const char *field);

/* False if the field is missing, or is not a finite number. */
bool coz_number(const struct coz_record *record, const char *field, double *number);
