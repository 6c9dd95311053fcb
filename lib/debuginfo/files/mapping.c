#include "debuginfo/files/mapping.h"

#include "common/units.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_COPY_BYTES = 16 << 20, MOST_COPIED_BYTES = 64 << 20 };

static atomic_size_t copied_bytes;
static uintptr_t page_bytes;

static void on_bus_error(int number, siginfo_t *info, void *context) {
  (void)context;
  void *page = (void *)((uintptr_t)info->si_addr & -page_bytes);
  if (info->si_code == BUS_ADRERR && mmap(page, page_bytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page)
    return;
  signal(number, SIG_DFL);
  raise(number);
}

static void set_up(void) {
  struct sigaction before;
  elf_version(EV_CURRENT);
  page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
  /* An ignored signal stays so: the program that `causal run` starts would inherit that. */
  if (sigaction(SIGBUS, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

Elf *mapping_begin(struct mapped_file *mapping, int descriptor, bool copy) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  size_t size = (size_t)mapping->status.st_size;
  if (!copy || size > LARGEST_COPY_BYTES || copied_bytes + size > MOST_COPIED_BYTES)
    return elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
  mapping->copied_bytes = size;
  copied_bytes += size;
  Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
  elf_rawfile(elf, NULL);
  return elf;
}

void mapping_end(struct mapped_file *mapping, Elf *elf) {
  elf_end(elf);
  copied_bytes -= mapping->copied_bytes;
}

bool mapping_has_changed(const struct mapped_file *mapping, const char *path) {
  const struct stat *then = &mapping->status;
  struct stat now;
  return !mapping->copied_bytes && stat(path, &now) == 0 && now.st_dev == then->st_dev &&
         now.st_ino == then->st_ino &&
         (now.st_size != then->st_size ||
          ns_from_timespec(now.st_mtim) != ns_from_timespec(then->st_mtim));
}

void mapping_release_pages(const struct mapped_file *mapping, Elf *elf) {
  size_t size = 0;
  GElf_Ehdr header;
  if (mapping->copied_bytes || !gelf_getehdr(elf, &header)) return;
  char *start = elf_rawfile(elf, &size);
  /* We write to the section headers. Where mmap failed, libelf has a copy that is not aligned. */
  if (start && header.e_shoff <= size && (uintptr_t)start % page_bytes == 0)
    madvise(start, header.e_shoff & -page_bytes, MADV_DONTNEED);
}
