/* Recognising a file's kind and its encoding. */
#include "formats/import.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct profile *profile = profile_new();
  char *path = fuzz_file(data, size);
  if (import_files(profile, &path, 1, UNIT_SAMPLES, NULL)) fuzz_check_merge(profile);
  profile_free(profile);
  return 0;
}
