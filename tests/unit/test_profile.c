/* Writing a profile and reading it back, whole, cut, joined and damaged. */
#include "builder.h"
#include "profile/reader.h"
#include "profile/writer.h"
#include "unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file that vanishes with the test's process. */
static const char *file_with(const char *text, size_t length) {
  static char path[32];
  static int fd = -1;
  if (fd >= 0) close(fd);
  fd = memfd_create("profile", 0);
  ck_assert_int_eq(write(fd, text, length), length);
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return path;
}

static struct run *example_run(struct profile *profile, const char *id) {
  struct run *run = profile_add_run(profile, id);
  g_ptr_array_add(run->command, "./app");
  add_module(run, "/bin/caf\xe9", "abcd", true);
  add_samples(run, "main@a.c:3;wörk \"{[@a.c:9;memcpy", SAMPLE_USER, 7);
  RUN_AT(run, frames, frame, 2)->address = UINT64_MAX;
  GArray *no_work = g_array_new(FALSE, FALSE, sizeof(duration_ns));
  add_experiment(run, add_target(run, "work", "a.c", 9, 7), 50,
                 (struct measurement){add_point(run, "item", POINT_LATENCY), 4, -5, 6, 7,
                                      .worked_ns = no_work, .cycles = 3});
  return run;
}

static void grow(struct run *run) {
  RUN_AT(run, samples, sample, 0)->count += 3;
  RUN_AT(run, targets, target, 0)->time_ns += 11;
  add_experiment(run, NO_INDEX, 0, (struct measurement){0, 1, 2, 3, 0});
}

static char *text_of(const struct profile *profile) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  for (unsigned i = 0; i < profile->runs->len; i++) profile_write_run(profile->runs->pdata[i], out);
  ck_assert_int_eq(fclose(out), 0);
  return text;
}

static char *example_text(const char *id) {
  struct profile *profile = profile_new();
  example_run(profile, id);
  char *text = text_of(profile);
  profile_free(profile);
  return text;
}

static struct profile *must_read(const char *path) {
  struct profile *profile = profile_new();
  GError *error = NULL;
  bool read = profile_read(profile, path, &error);
  ck_assert_msg(read, "%s", error ? error->message : "");
  return profile;
}

/* Frees `expected`. */
static void assert_file_holds(const char *path, struct profile *expected, unsigned warnings) {
  struct profile *found = must_read(path);
  g_autofree char *found_text = text_of(found), *expected_text = text_of(expected);
  ck_assert_str_eq(found_text, expected_text);
  ck_assert_uint_eq(found->warnings->len, warnings);
  profile_free(found);
  profile_free(expected);
}

START_TEST(values_survive) {
  g_autofree char *text = example_text("a");
  struct profile *profile = must_read(file_with(text, strlen(text)));
  const struct run *run = profile->runs->pdata[0];
  ck_assert_str_eq(RUN_AT(run, modules, module, 0)->path, "/bin/caf\ufffd");
  ck_assert_uint_eq(RUN_AT(run, frames, frame, 2)->address, UINT64_MAX);
  ck_assert_uint_eq(RUN_AT(run, frames, frame, 2)->file, NO_INDEX);
  ck_assert_int_eq(RUN_AT(run, measurements, measurement, 0)->cost_ns, -5);
  ck_assert_uint_eq(RUN_AT(run, measurements, measurement, 0)->cycles, 3);
  profile_free(profile);
}

START_TEST(writers_interleave) {
  const char *path = file_with("", 0);
  struct profile *profile = profile_new();
  struct run *runs[] = {example_run(profile, "a"), example_run(profile, "b")};
  struct profile_writer *writers[] = {profile_writer_open(path, runs[0], NULL),
                                      profile_writer_open(path, runs[1], NULL)};
  for (int i = 0; i < 1200; i++) {
    grow(runs[i % 2]);
    if (i % 700 < 10) ck_assert(profile_writer_flush_experiments(writers[i % 2], NULL));
    if (i < 4 || i >= 1198) ck_assert(profile_writer_flush(writers[i % 2], NULL));
  }
  profile_writer_close(writers[0]);
  profile_writer_close(writers[1]);
  assert_file_holds(path, profile, 0);
}

enum { PROCESSES = 3, FLUSHES = 500 };

static bool write_many_times(const char *path, char letter) {
  struct run *run = example_run(profile_new(), (char[]){letter, '\0'});
  struct profile_writer *writer = profile_writer_open(path, run, NULL);
  for (int i = 0; writer && i < FLUSHES; i++) {
    grow(run);
    if (!profile_writer_flush(writer, NULL)) return false;
  }
  return writer != NULL;
}

START_TEST(processes_share_a_file) {
  const char *path = file_with("", 0);
  for (int i = 0; i < PROCESSES; i++)
    if (fork() == 0) _exit(!write_many_times(path, (char)('a' + i)));
  for (int status = 0; wait(&status) > 0;) ck_assert_int_eq(status, 0);
  struct profile *profile = must_read(path);
  ck_assert_uint_eq(profile->runs->len, PROCESSES);
  ck_assert_uint_eq(profile->warnings->len, 0);
  for (int i = 0; i < PROCESSES; i++) {
    const struct run *run = profile->runs->pdata[i];
    ck_assert_uint_eq(run->experiments->len, 1 + FLUSHES);
    ck_assert_int_eq(RUN_AT(run, samples, sample, 0)->count, 7 + 3 * FLUSHES);
  }
  profile_free(profile);
}

START_TEST(forgotten_experiments_stay_in_the_file) {
  const char *path = file_with("", 0);
  struct profile *profile = profile_new(), *expected = profile_new();
  struct run *run = example_run(profile, "a");
  struct profile_writer *writer = profile_writer_open(path, run, NULL);
  ck_assert(profile_writer_flush(writer, NULL));
  g_array_set_size(run->experiments, 0);
  g_array_set_size(run->measurements, 0);
  profile_writer_forget_experiments(writer, 1, 1);
  grow(run);
  ck_assert(profile_writer_flush(writer, NULL));
  profile_writer_close(writer);
  profile_free(profile);
  grow(example_run(expected, "a"));
  assert_file_holds(path, expected, 0);
}

static void assert_last_run_whole(const char *path) {
  struct profile *profile = must_read(path);
  const struct run *run = profile->runs->pdata[profile->runs->len - 1];
  ck_assert_str_eq(run->id, "b");
  ck_assert_int_eq(run->totals.wall_ns, 6);
  profile_free(profile);
}

START_TEST(a_file_cut_anywhere_can_be_read_joined_and_added_to) {
  g_autofree char *first = example_text("a"), *second = example_text("b");
  struct profile *profile = profile_new();
  const struct run *run = example_run(profile, "b");
  for (int cut = 0; first[cut]; cut++) {
    const char *path = file_with(first, (size_t)cut);
    profile_free(must_read(path));
    struct profile_writer *writer = profile_writer_open(path, run, NULL);
    ck_assert(writer && profile_writer_flush(writer, NULL));
    profile_writer_close(writer);
    assert_last_run_whole(path);
    g_autofree char *joined = g_strdup_printf("%.*s%s", cut, first, second);
    assert_last_run_whole(file_with(joined, strlen(joined)));
  }
  profile_free(profile);
}

/* Check writes to a file too, so nothing may be asserted under the limit. */
static bool flush_within(struct profile_writer *writer, rlim_t bytes) {
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
  bool flushed = profile_writer_flush(writer, NULL);
  setrlimit(RLIMIT_FSIZE, &usual);
  return flushed;
}

START_TEST(a_full_disk_loses_nothing) {
  ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  const char *path = file_with("", 0);
  struct profile *profile = profile_new();
  struct run *run = example_run(profile, "a");
  struct profile_writer *writer = profile_writer_open(path, run, NULL);
  for (rlim_t room = 0; room < 800; room += 7) {
    ck_assert(!flush_within(writer, room));
    profile_free(must_read(path));
    grow(run);
  }
  ck_assert(profile_writer_flush(writer, NULL));
  profile_writer_close(writer);
  assert_file_holds(path, profile, 0);
}

START_TEST(a_repeated_run_counts_once_at_its_longest) {
  struct profile *profile = profile_new();
  grow(example_run(profile, "a"));
  g_autofree char *early = example_text("a"), *late = text_of(profile);
  g_autofree char *joined = g_strconcat(early, late, early, NULL);
  assert_file_holds(file_with(joined, strlen(joined)), profile, 0);
}

START_TEST(other_files_are_left_alone) {
  const char *texts[] = {"int main;\n", "{}", "\x1f\x8b", "{\"format\":\"causal\",\"version\":12,"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    ck_assert(!profile_writer_open(file_with(texts[i], strlen(texts[i])), NULL, &error));
    ck_assert(strstr(error->message, "left alone"));
  }
}

START_TEST(damage_is_named) {
  const char *cases[][2] = {
      {"garbage", ":11: the profile is damaged"},
      {"{\"format\":\"causal\",\"version\":3}", ":11: the profile has format version 3"},
      {"{\"type\":\"stacks\",\"run\":\"a\",\"first\":3,\"rows\":[[3,0]]}", "\"caller\" is not"},
      {"{\"type\":\"stacks\",\"run\":\"a\",\"first\":4,\"rows\":[[0,0]]}", "missing or repeated"},
      {"{\"type\":\"growth\",\"run\":\"a\",\"table\":\"points\",\"rows\":[[0,-9,0]]}", "visits"},
      {"{\"type\":\"totals\",\"run\":\"b\"}", "first record of its run"},
      {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested too deeply"},
  };
  g_autofree char *good = example_text("a");
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strconcat(good, cases[i][0], "\n", NULL);
    g_autoptr(GError) error = NULL;
    struct profile *profile = profile_new();
    ck_assert(!profile_read(profile, file_with(text, strlen(text)), &error));
    ck_assert_msg(strstr(error->message, cases[i][1]), "%s", error->message);
    profile_free(profile);
  }
}

static void add_build(struct profile *profile, const char *id, const char *program,
                      const char *program_id, const char *library_id) {
  struct run *run = profile_add_run(profile, id);
  run->started_unix_ns = profile->runs->len;
  add_module(run, program, program_id, true);
  if (library_id) add_module(run, "/lib/plugin.so", library_id, false);
  RUN_AT(run, modules, module, add_module(run, "/bin/sh", id, true))->has_lines = false;
}

START_TEST(builds_pool_when_their_modules_agree) {
  struct profile *profile = profile_new();
  add_build(profile, "a", "/here/app", "1", NULL);
  add_build(profile, "b", "/there/app", "1", "7");
  add_build(profile, "c", "/here/app", "2", "7");
  add_build(profile, "d", "/here/app", "1", "8");
  add_build(profile, "e", "/here/other", "3", "7");
  add_build(profile, "f", "/here/renamed", "1", "7");
  g_autoptr(GPtrArray) builds = profile_builds(profile);
  g_autoptr(GString) found = g_string_new(NULL);
  for (unsigned i = 0; i < builds->len; i++) {
    const GPtrArray *runs = ((struct build *)builds->pdata[i])->runs;
    for (unsigned j = 0; j < runs->len; j++)
      g_string_append(found, ((struct run *)runs->pdata[j])->id);
    g_string_append_c(found, ' ');
  }
  ck_assert_str_eq(found->str, "abf e d c ");
  profile_free(profile);
}

UNIT_MAIN("profile", values_survive, writers_interleave, processes_share_a_file,
          forgotten_experiments_stay_in_the_file,
          a_file_cut_anywhere_can_be_read_joined_and_added_to, a_full_disk_loses_nothing,
          a_repeated_run_counts_once_at_its_longest, other_files_are_left_alone, damage_is_named,
          builds_pool_when_their_modules_agree)
