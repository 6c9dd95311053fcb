/* The reader of Coz's profiles. */
#include "formats/coz.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_foreign(data, size, coz_read);
  return 0;
}
