#include "run/program.h"

#include "common/error.h"
#include "debuginfo/files/elf_file.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { OUR_MACHINE = EM_X86_64 };
#elif defined(__aarch64__)
enum { OUR_MACHINE = EM_AARCH64 };
#else
#error "causal supports x86-64 and arm64"
#endif

static bool is_runnable(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

/* The first match that can be run; or else the first match, so that we can say what is wrong. */
static char *search_path(const char *name) {
  const char *variable = g_getenv("PATH");
  g_auto(GStrv) folders = g_strsplit(variable ? variable : "/bin:/usr/bin", ":", -1);
  g_autofree char *first = NULL;
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
    if (is_runnable(path)) return g_steal_pointer(&path);
    if (!first && g_file_test(path, G_FILE_TEST_IS_REGULAR)) first = g_steal_pointer(&path);
  }
  return g_steal_pointer(&first);
}

static bool check_found(const char *name, const char *path, GError **error) {
  if (!path && is_runnable(name))
    return FAIL(error, "%s was not found in PATH.\nFor the one in this folder, write ./%s", name,
                name);
  if (!path)
    return FAIL(error, "%s was not found in PATH.\nCheck the spelling, or give its path.", name);
  if (access(path, F_OK) != 0 && errno != EACCES)
    return FAIL(error, "%s was not found: %s.\nCheck the path, or build the program first.", path,
                g_strerror(errno));
  return true;
}

static bool has_mount_flag(const char *path, unsigned long flag) {
  struct statvfs mount;
  return statvfs(path, &mount) == 0 && (mount.f_flag & flag);
}

static bool check_executable(const char *path, GError **error) {
  if (is_runnable(path)) return true;
  if (access(path, F_OK) != 0)
    return FAIL(error, "%s is in a folder that you may not enter.\nCheck its permissions.", path);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return FAIL(error, "%s is a folder, not a program.\nName the program itself.", path);
  if (has_mount_flag(path, ST_NOEXEC))
    return FAIL(error, "%s is on a file system mounted noexec.\nCopy it elsewhere.", path);
  return FAIL(error, "%s is not executable.\nIf it is a program, allow that: chmod +x %s", path,
              path);
}

/* What would put the loader in secure-execution mode, or NULL. */
static const char *privilege_of(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || has_mount_flag(path, ST_NOSUID)) return NULL;
  bool may_change_ids = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
  if (may_change_ids && (status.st_mode & S_ISUID) && status.st_uid != getuid())
    return "is set-uid";
  if (may_change_ids && (status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) &&
      status.st_gid != getgid())
    return "is set-gid";
  if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
    return "has file capabilities";
  return NULL;
}

static bool check_unprivileged(const char *path, GError **error) {
  const char *privilege = privilege_of(path);
  if (!privilege) return true;
  return FAIL(error,
              "%s %s, so the loader would refuse to preload the profiler.\n"
              "Profile a plain copy (cp drops the privilege), as a user with the rights it needs.",
              path, privilege);
}

static const char *machine_name(int machine, int class) {
  if (class != ELFCLASS64) return "a 32-bit architecture";
  if (machine == EM_X86_64) return "x86-64";
  return machine == EM_AARCH64 ? "arm64" : "another architecture";
}

static bool check_machine(const char *path, const GElf_Ehdr *header, GError **error) {
  if (header->e_machine == OUR_MACHINE && header->e_ident[EI_CLASS] == ELFCLASS64) return true;
  const char *ours = machine_name(OUR_MACHINE, ELFCLASS64);
  return FAIL(error, "%s is built for %s, and this profiler for %s.\nRebuild it for %s.", path,
              machine_name(header->e_machine, header->e_ident[EI_CLASS]), ours, ours);
}

/* A new string, or NULL if the program names no loader. */
static char *loader_of(const struct elf_file *file) {
  struct bytes contents = elf_file_contents(file);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_INTERP && segment.p_offset < contents.size)
      return g_strndup((const char *)contents.data + segment.p_offset,
                       MIN(segment.p_filesz, contents.size - segment.p_offset));
  return NULL;
}

static bool is_whole(const struct elf_file *file) {
  GElf_Phdr segment;
  size_t size = elf_file_contents(file).size;
  int count = 0;
  for (; gelf_getphdr(file->elf, count, &segment); count++)
    if (segment.p_type == PT_LOAD && segment.p_filesz && segment.p_offset + segment.p_filesz > size)
      return false;
  return count > 0;
}

static bool is_go(const struct elf_file *file) {
  size_t names = 0;
  GElf_Shdr header;
  if (elf_getshdrstrndx(file->elf, &names) != 0) return false;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) &&
        !g_strcmp0(elf_strptr(file->elf, names, header.sh_name), ".go.buildinfo"))
      return true;
  return false;
}

static bool needs_a_library(const struct elf_file *file) {
  Elf_Data *entries = elf_getdata(elf_file_section_of_type(file, SHT_DYNAMIC), NULL);
  GElf_Dyn entry;
  for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
    if (entry.d_tag == DT_NEEDED) return true;
  return false;
}

/* Without cgo, Go makes its own threads, in which no C code can run. */
static bool check_go(const char *path, const struct elf_file *file, GError **error) {
  if (!is_go(file) || needs_a_library(file)) return true;
  return FAIL(error,
              "%s is a Go program that does not use libc, so the profiler cannot enter it.\n"
              "Build it with: CGO_ENABLED=1 go build -ldflags=-linkmode=external",
              path);
}

/* Returns the exit status: 0 if all is well. */
static int check_loader(const char *path, const struct elf_file *file, GError **error) {
  g_autofree char *loader = loader_of(file);
  g_autofree char *name = g_path_get_basename(file->path);
  if (!loader && g_str_has_prefix(name, "ld-linux")) return 0; /* the loader itself preloads */
  if (!loader) {
    (void)FAIL(error,
               "%s is statically linked, so the profiler cannot be loaded into it.\n"
               "Link it dynamically: without -static, -static-pie or crt-static.",
               path);
    return EXIT_CANNOT_PROFILE;
  }
  if (strstr(loader, "ld-musl")) {
    (void)FAIL(error, "%s uses musl, and the profiler needs glibc.\nRebuild it with glibc.", path);
    return EXIT_CANNOT_PROFILE;
  }
  if (access(loader, F_OK) == 0) return 0;
  (void)FAIL(error, "%s needs the loader %s, which was not found.\nRebuild it on this machine.",
             path, loader);
  return EXIT_NOT_FOUND;
}

static int check_elf(const char *path, const struct elf_file *file, GError **error) {
  GElf_Ehdr header;
  if (!gelf_getehdr(file->elf, &header) || !is_whole(file)) {
    (void)FAIL(error, "%s is cut short, or is not a linked program.\nBuild it again.", path);
    return EXIT_NOT_EXECUTABLE;
  }
  if (!check_machine(path, &header, error) || !check_unprivileged(path, error) ||
      !check_go(path, file, error))
    return EXIT_CANNOT_PROFILE;
  return check_loader(path, file, error);
}

static int check_program(const char *name, const char *path, GError **error) {
  if (!check_found(name, path, error)) return EXIT_NOT_FOUND;
  if (!check_executable(path, error)) return EXIT_NOT_EXECUTABLE;
  if (access(path, R_OK) != 0) return check_unprivileged(path, error) ? 0 : EXIT_CANNOT_PROFILE;
  struct elf_file *file = elf_file_open(path, NULL);
  int status = file ? check_elf(path, file, error) : 0;
  elf_file_close(file);
  return status;
}

bool program_check(const char *name, char **resolved_path, int *exit_status, GError **error) {
  g_autofree char *path = strchr(name, '/') ? g_strdup(name) : search_path(name);
  int status = check_program(name, path, error);
  if (status) {
    *exit_status = status;
    return false;
  }
  if (resolved_path) *resolved_path = g_steal_pointer(&path);
  return true;
}
