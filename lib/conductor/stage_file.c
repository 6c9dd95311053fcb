#include "conductor/stage_file.h"

#include "common/error.h"
#include "conductor/experiment/budget.h"
#include "conductor/machine/outer_filters.h"
#include "conductor/points/requests.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLOTS_PER_CORE = 256, FEWEST_SLOTS = 1024 };

static bool map_stage(struct stage_file *file) {
  file->descriptor = memfd_create("causal-stage", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file->descriptor < 0 || fchmod(file->descriptor, 0600) < 0 ||
      ftruncate(file->descriptor, sizeof(struct stage)) < 0 ||
      fcntl(file->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
    return false;
  void *memory =
      mmap(NULL, sizeof(struct stage), PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, 0);
  file->stage = memory == MAP_FAILED ? NULL : memory;
  return file->stage;
}

bool stage_file_create(struct stage_file *file, const struct run_options *options, GError **error) {
  uint32_t cores = (uint32_t)CLAMP(sysconf(_SC_NPROCESSORS_CONF), 1, STAGE_CORES);
  uint32_t slots = 1U << g_bit_storage(cores * SLOTS_PER_CORE - 1);
  *file =
      (struct stage_file){.descriptor = -1,
                          .settings = {.version = STAGE_VERSION,
                                       .size = sizeof(struct stage),
                                       .nonce = (uint64_t)g_random_int() << 32 | g_random_int(),
                                       .cores = cores,
                                       .ring_slots = CLAMP(slots, FEWEST_SLOTS, STAGE_RING_SLOTS),
                                       .period_ns = budget_sampling_period(options->max_slowdown)}};
  if (!map_stage(file))
    return FAIL(error,
                "cannot make memory to share with the program: %s.\nIt needs %zu MB of address "
                "space and of file size: see `ulimit -v` and `ulimit -f`.",
                g_strerror(errno), sizeof(struct stage) >> 20);
  file->stage->settings = file->settings;
  struct stage_outer_filters outer = file->stage->sandbox.outer = outer_filters_probe();
  file->may_lock = true;
  for (uint32_t i = 0; i < outer.fatal_count; i++)
    file->may_lock &= outer.fatal_calls[i] != SYS_flock;
  stage_file_publish_clock(file);
  requests_ask(&file->stage->requests, options);
  door_open(&file->door, file->descriptor);
  return true;
}

void stage_file_close(struct stage_file *file) {
  door_close(&file->door);
  if (file->stage) munmap(file->stage, sizeof *file->stage);
  if (file->descriptor >= 0) close(file->descriptor);
}

char *stage_file_address(const struct stage_file *file) {
  return g_strdup_printf("%d:%d:%" G_GUINT64_FORMAT ":%u:%" G_GUINT64_FORMAT ":%u", getpid(),
                         file->descriptor, file->settings.nonce, file->door.number, file->door.key,
                         file->stage->sandbox.outer.count);
}

void stage_file_publish_clock(const struct stage_file *file) {
  _Atomic instant_ns *published_ns = &file->stage->experiment.booted_unix_ns;
  instant_ns before_ns = clock_now(), booted_ns = clock_read(CLOCK_REALTIME) - before_ns;
  bool was_preempted = clock_now() - before_ns > MILLISECOND;
  if (!LOAD(*published_ns) || !was_preempted) STORE(*published_ns, booted_ns);
}

bool stage_file_in_use(const struct stage_file *file) {
  if (!file->may_lock) return false;
  if (flock(file->descriptor, LOCK_EX | LOCK_NB) < 0) return errno == EWOULDBLOCK;
  flock(file->descriptor, LOCK_UN);
  return false;
}
