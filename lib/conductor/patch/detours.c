#include "conductor/patch/detours.h"

#include "conductor/patch/arm64.h"
#include "conductor/patch/x86_plan.h"

static GArray *find_spans(const struct elf_file *file) {
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(struct code_span));
  struct bytes contents = elf_file_contents(file);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
        segment.p_offset > contents.size || segment.p_filesz > contents.size - segment.p_offset)
      continue;
    struct code_span span = {segment.p_vaddr, {contents.data + segment.p_offset, segment.p_filesz}};
    g_array_append_val(spans, span);
  }
  return spans;
}

static bool is_go(const struct debuginfo *info) {
  GElf_Shdr header;
  return section_named(info->binary->elf, ".go.buildinfo", &header);
}

/* Go and OCaml grow their stacks as needed, and leave no room below for a call of ours. */
static bool has_small_stacks(const struct debuginfo *info, const struct symbols *symbols,
                             uint64_t address) {
  const struct symbol *function = symbols_find(symbols, address);
  return is_go(info) || (function && g_str_has_prefix(function->name, "caml"));
}

void detours_plan(struct debuginfo *info, GArray *requests) {
  GElf_Ehdr header = {0};
  if (!requests->len) return;
  BINARY_ENTER(info);
  g_autoptr(GArray) spans = find_spans(info->binary);
  struct binary_code code = {spans, binary_symbols(info), dwarf_getcfi_elf(info->binary->elf)};
  gelf_getehdr(info->binary->elf, &header);
  if (header.e_machine == EM_X86_64) x86_plan(&code, requests);
  for (guint i = 0; i < requests->len; i++) {
    struct detour_request *request = &g_array_index(requests, struct detour_request, i);
    if (header.e_machine == EM_AARCH64) arm64_plan(&code, request);
    request->refusal = request->plan->detour_count ? PATCH_DONE : PATCH_IMMOVABLE;
    if (!has_small_stacks(info, code.symbols, request->address)) continue;
    request->plan->detour_count = 0;
    request->refusal = PATCH_SMALL_STACKS;
    /* Every Go function starts again once its stack has been grown, which is rare. */
    request->loops &= !is_go(info);
  }
  dwarf_cfi_end(code.unwind_tables);
}

bool detours_is_entry(struct debuginfo *info, uint64_t address) {
  BINARY_ENTER(info);
  const struct symbol *symbol = symbols_find(binary_symbols(info), address);
  return symbol && symbol->address == address && !strstr(symbol->name, ".cold");
}

const char *detours_explain(enum patch_refusal refusal) {
  static const char *const reasons[PATCH_REFUSALS] = {
      [PATCH_DONE] = "It was not patched.",
      [PATCH_IMMOVABLE] = "Its instruction cannot be moved.",
      [PATCH_SMALL_STACKS] = "Its language leaves no room on the stack for a patch.",
      [PATCH_CHANGED] = "Its code is not what the file holds; a debugger may have changed it.",
      [PATCH_OVERLAPS] = "It is too close to another point.",
      [PATCH_SHADOW_STACK] = "It is a call, which cannot be moved under a shadow stack.",
      [PATCH_NO_ROOM] = "No memory is free where a jump from it could lead.",
      [PATCH_FORBIDDEN] = "The system or a sandbox forbids the process to change its code."};
  return reasons[refusal % PATCH_REFUSALS];
}
