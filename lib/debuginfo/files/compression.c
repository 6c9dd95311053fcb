#include "debuginfo/files/compression.h"

#include "common/error.h"

#include <dlfcn.h>

enum { COMPRESSED_WITH_ZSTD = 2 };

typedef size_t decompress_function(void *to, size_t capacity, const void *from, size_t size);

/* Few binaries need the library, so it is loaded only for those. */
static decompress_function *find_decompressor(void) {
  void *library = dlopen("libzstd.so.1", RTLD_NOW | RTLD_LOCAL);
  return library ? dlsym(library, "ZSTD_decompress") : NULL;
}

static bool decompress(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header, size_t size,
                       GError **error) {
  decompress_function *zstd = find_decompressor();
  if (!zstd)
    return FAIL(error,
                "The debug information of %s is compressed with zstd, and libzstd.so.1 is missing."
                "\nInstall libzstd1, or link with --compress-debug-sections=zlib.",
                file->path);
  Elf_Data *data = elf_getdata(section, NULL);
  size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
  void *plain = g_try_malloc(size);
  g_ptr_array_add(file->buffers, plain);
  if (!plain || zstd(plain, size, (char *)data->d_buf + skipped, data->d_size - skipped) != size)
    return FAIL(error,
                "The debug information of %s is compressed with zstd, and is damaged or too large "
                "for the memory here.\nBuild or install it again.",
                file->path);
  data->d_buf = plain;
  data->d_size = header->sh_size = size;
  data->d_type = ELF_T_BYTE;
  header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
  gelf_update_shdr(section, header);
  return true;
}

bool compression_undo_zstd(struct elf_file *file, GError **error) {
  GElf_Shdr header;
  GElf_Chdr compression;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
        gelf_getchdr(section, &compression) && compression.ch_type == COMPRESSED_WITH_ZSTD &&
        !decompress(file, section, &header, compression.ch_size, error))
      return false;
  return true;
}
