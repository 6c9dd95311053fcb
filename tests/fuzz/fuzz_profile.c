/* The reader of causal's own format. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct profile *profile = profile_new();
  if (profile_read(profile, fuzz_file(data, size), NULL)) fuzz_check_profile(profile);
  profile_free(profile);
  return 0;
}
