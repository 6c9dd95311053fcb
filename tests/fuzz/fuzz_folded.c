/* The reader of folded stacks, as counts and as times. */
#include "formats/folded.h"
#include "formats/import.h"
#include "fuzz.h"

static bool read_counts(struct foreign_file *file, GError **error) {
  return folded_read(file, UNIT_SAMPLES, error);
}

static bool read_times(struct foreign_file *file, GError **error) {
  return folded_read(file, MICROSECOND, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_foreign(data, size, size % 2 ? read_counts : read_times);
  return 0;
}
