#include "debuginfo/files/elf_file.h"

#include "common/error.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { LARGEST_HASHED_BYTES = 32 << 20 };

char *bytes_to_hex(struct bytes bytes) {
  GString *hex = g_string_new(NULL);
  for (size_t i = 0; i < bytes.size; i++) g_string_append_printf(hex, "%02x", bytes.data[i]);
  return g_string_free(hex, FALSE);
}

static bool map_file(struct elf_file *file, const char *path, bool copy, GError **error) {
  /* Without O_NONBLOCK, a FIFO of that name would hang us. */
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file->descriptor < 0) {
    int reason = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(reason), "cannot read %s: %s.%s", path,
                g_strerror(reason), reason == EMFILE ? "\nRaise `ulimit -n`." : "");
    return false;
  }
  struct stat *status = &file->mapping.status;
  if (fstat(file->descriptor, status) != 0 || !S_ISREG(status->st_mode))
    return FAIL(error, "%s is not a regular file.", path);
  file->elf = mapping_begin(&file->mapping, file->descriptor, copy);
  GElf_Ehdr header;
  if (!gelf_getehdr(file->elf, &header))
    return FAIL(error, "%s is not an ELF file, or is damaged.\nBuild or install it again.", path);
  return true;
}

static struct elf_file *open_file(const char *path, bool copy, GError **error) {
  struct elf_file *file = g_new0(struct elf_file, 1);
  file->buffers = g_ptr_array_new_with_free_func(g_free);
  if (!map_file(file, path, copy, error)) {
    elf_file_close(file);
    return NULL;
  }
  file->path = realpath(path, NULL);
  if (!file->path) file->path = g_strdup(path);
  const void *id = NULL;
  ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
  if (size > 0) file->build_id = bytes_to_hex((struct bytes){id, (size_t)size});
  return file;
}

struct elf_file *elf_file_open(const char *path, GError **error) {
  return open_file(path, false, error);
}

struct elf_file *elf_file_copy(const char *path, GError **error) {
  return open_file(path, true, error);
}

void elf_file_close_descriptor(struct elf_file *file) {
  if (file->descriptor < 0) return;
  elf_cntl(file->elf, ELF_C_FDREAD);
  close(file->descriptor);
  file->descriptor = -1;
}

/* SHA-256 takes seconds on a large file, so there a checksum of what is loaded must do. */
char *elf_file_hash(const struct elf_file *file) {
  struct bytes contents = elf_file_contents(file);
  if (contents.size <= LARGEST_HASHED_BYTES) {
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, contents.data, contents.size);
    return g_strconcat("sha256:", hash, NULL);
  }
  uLong checksum = 0;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_offset < contents.size)
      checksum = crc32_z(checksum, contents.data + segment.p_offset,
                         MIN(segment.p_filesz, contents.size - segment.p_offset));
  return g_strdup_printf("crc32:%08lx%zx", checksum, contents.size);
}

void elf_file_close(struct elf_file *file) {
  if (!file) return;
  mapping_end(&file->mapping, file->elf);
  g_ptr_array_unref(file->buffers);
  if (file->descriptor >= 0) close(file->descriptor);
  g_free(file->path);
  g_free(file->build_id);
  g_free(file);
}

struct bytes elf_file_contents(const struct elf_file *file) {
  size_t size = 0;
  const char *data = elf_rawfile(file->elf, &size);
  return (struct bytes){(const uint8_t *)data, data ? size : 0};
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == type) return section;
  return NULL;
}

static bool is_debug_name(const char *name, const char *kind) {
  if (!name || !(g_str_has_prefix(name, ".debug_") || g_str_has_prefix(name, ".zdebug_")))
    return false;
  return !strcmp(strchr(name, '_') + 1, kind);
}

Elf_Scn *elf_file_debug_section(const struct elf_file *file, const char *kind) {
  size_t names = 0;
  if (elf_getshdrstrndx(file->elf, &names) != 0) return NULL;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS && header.sh_size &&
        is_debug_name(elf_strptr(file->elf, names, header.sh_name), kind))
      return section;
  return NULL;
}

struct bytes elf_file_debug_bytes(const struct elf_file *file, const char *kind) {
  Elf_Data *data = elf_getdata(elf_file_debug_section(file, kind), NULL);
  return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

void elf_file_hide_debug_section(struct elf_file *file, const char *kind) {
  Elf_Scn *section = elf_file_debug_section(file, kind);
  GElf_Shdr header;
  if (!gelf_getshdr(section, &header)) return;
  header.sh_type = SHT_NOBITS;
  gelf_update_shdr(section, &header); /* only in our private mapping */
}

static void map_code_segments(const struct elf_file *file, struct range_map *code) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
      range_map_add(code, MAX(segment.p_vaddr, 2), segment.p_vaddr + segment.p_memsz, 0);
}

void elf_file_map_code(const struct elf_file *file, struct range_map *code) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
      range_map_add(code, header.sh_addr, header.sh_addr + header.sh_size, 0);
  /* Segments are second best: one may start at 0, where linkers leave discarded functions. */
  if (!code->count) map_code_segments(file, code);
  range_map_seal(code);
}
