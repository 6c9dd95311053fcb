/* What the targets for readers share. */
#pragma once

#include "formats/export.h"
#include "formats/foreign.h"
#include "profile/reader.h"
#include "profile/writer.h"
#include "target.h"

static inline char *fuzz_text_of(const struct profile *profile) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  for (unsigned i = 0; i < profile->runs->len; i++) profile_write_run(profile->runs->pdata[i], out);
  fclose(out);
  return text;
}

/* Whatever a reader accepts must survive a merge unchanged. */
static inline void fuzz_check_merge(const struct profile *profile) {
  g_autofree char *text = fuzz_text_of(profile);
  g_autoptr(GError) error = NULL;
  struct profile *copy = profile_new();
  profile_read(copy, fuzz_file(text, strlen(text)), &error);
  g_assert_no_error(error);
  g_autofree char *again = fuzz_text_of(copy);
  g_assert_cmpstr(text, ==, again);
  profile_free(copy);
}

/* The numbers that the writers get must add up to the total, whatever is cut. */
static inline void fuzz_check_export(const GPtrArray *runs, double threshold) {
  struct export export;
  if (!export_init(&export, runs, &(struct export_options){.threshold = threshold}, NULL)) return;
  g_autofree int64_t *times = export_times_in(&export, 1);
  duration_ns total = 0;
  for (unsigned i = 0; i < export.tree->nodes->len; i++) total += times[i];
  g_assert_cmpint(total, ==, CALLTREE_NODE(export.tree, 0)->inclusive.time_ns);
  FILE *out = fopen("/dev/null", "w");
  folded_write(&export, 0, out);
  pprof_write(&export, out);
  callgrind_write(&export, out);
  fclose(out);
  export_finish(&export);
}

static inline void fuzz_check_profile(const struct profile *profile) {
  fuzz_check_merge(profile);
  g_autoptr(GPtrArray) builds = profile_builds(profile);
  for (unsigned i = 0; i < builds->len; i++)
    fuzz_check_export(((struct build *)builds->pdata[i])->runs, 0.1);
}

/* Runs one reader of foreign files, whatever the content looks like. */
static inline void fuzz_foreign(const uint8_t *data, size_t size,
                                bool (*reader)(struct foreign_file *file, GError **error)) {
  struct profile *profile = profile_new();
  struct lines lines;
  struct foreign_file file;
  g_assert_true(lines_open(&lines, fuzz_file(data, size), NULL));
  foreign_init(&file, profile, &lines);
  bool accepted = reader(&file, NULL);
  foreign_finish(&file);
  lines_close(&lines);
  if (accepted) fuzz_check_profile(profile);
  profile_free(profile);
}
