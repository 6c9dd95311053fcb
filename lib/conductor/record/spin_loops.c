#include "conductor/record/spin_loops.h"

#include "debuginfo/binary.h"

#include <capstone.h>

/* A spin is short and hot, so most addresses need never be decoded. */
enum {
  LOOP_BYTES = 48,
  HOT_SAMPLES = 4,
  SEEN_ONE_IN = 8,
  MOST_ADDRESSES = 1 << 16,
  MOST_REGISTERS = 64
};

#if defined(__aarch64__)
#define ARCHITECTURE CS_ARCH_ARM64, CS_MODE_ARM
#define OPERANDS(instruction) (instruction)->detail->arm64
enum { OPERAND_MEMORY = ARM64_OP_MEM, OPERAND_NUMBER = ARM64_OP_IMM };

/* w3 is a part of x3. */
static unsigned whole_register(const char *name) {
  return g_str_hash(name + !!strchr("wx", *name));
}
static bool stores(const cs_insn *instruction, const cs_arm64_op *operand) {
  (void)operand;
  return g_str_has_prefix(instruction->mnemonic, "st") ||
         g_str_has_prefix(instruction->mnemonic, "cas") ||
         g_str_has_prefix(instruction->mnemonic, "swp");
}
#else
#define ARCHITECTURE CS_ARCH_X86, CS_MODE_64
#define OPERANDS(instruction) (instruction)->detail->x86
enum { OPERAND_MEMORY = X86_OP_MEM, OPERAND_NUMBER = X86_OP_IMM };

/* al, ax and eax are parts of rax, sil of rsi, and r8d of r8. */
static unsigned whole_register(const char *name) {
  const char *digits = strpbrk(name, "0123456789");
  if (digits) return (unsigned)g_ascii_strtoull(digits, NULL, 10) << 8 | (*name == 'r');
  name += *name == 'r' || *name == 'e';
  return (unsigned)name[0] << 16 | (strchr("xlh", name[1]) ? 0 : (unsigned)name[1] << 24);
}
static bool stores(const cs_insn *instruction, const cs_x86_op *operand) {
  /* Capstone takes some vector stores for loads, but a first operand is written unless it is
   * compared. */
  bool compares = instruction->id == X86_INS_CMP || instruction->id == X86_INS_TEST;
  return (operand == OPERANDS(instruction).operands && !compares) ||
         instruction->id == X86_INS_XCHG;
}
#endif

struct registers {
  unsigned all[MOST_REGISTERS];
  size_t count;
};

static bool has(const struct registers *registers, unsigned wanted) {
  for (size_t i = 0; i < registers->count; i++)
    if (registers->all[i] == wanted) return true;
  return false;
}

static void add(struct registers *registers, unsigned more) {
  if (registers->count < MOST_REGISTERS) registers->all[registers->count++] = more;
}

struct loop_body {
  struct registers taken_in, written; /* the first are read before they are written */
  bool loads, acts, calls;
};

static void follow_registers(csh handle, const cs_insn *instruction, struct loop_body *body) {
  cs_regs read, written;
  uint8_t read_count = 0, written_count = 0;
  body->acts |=
      cs_regs_access(handle, instruction, read, &read_count, written, &written_count) != CS_ERR_OK;
  /* A register that is cleared against itself is not really read. */
  bool clears = !strcmp(instruction->mnemonic, "xor") && read_count == 1 &&
                OPERANDS(instruction).operands[1].type == OPERANDS(instruction).operands[0].type;
  for (uint8_t i = 0; !clears && i < read_count; i++) {
    unsigned whole = whole_register(cs_reg_name(handle, read[i]));
    if (!has(&body->written, whole)) add(&body->taken_in, whole);
  }
  for (uint8_t i = 0; i < written_count; i++)
    add(&body->written, whole_register(cs_reg_name(handle, written[i])));
}

static void follow(csh handle, const cs_insn *instruction, struct loop_body *body) {
  const char *mnemonic = instruction->mnemonic;
  if (g_str_has_prefix(mnemonic, "nop")) return;
  body->calls |= cs_insn_group(handle, instruction, CS_GRP_CALL) ||
                 cs_insn_group(handle, instruction, CS_GRP_INT) ||
                 cs_insn_group(handle, instruction, CS_GRP_RET) || !strcmp(mnemonic, "bl") ||
                 !strcmp(mnemonic, "blr") || g_str_has_prefix(mnemonic, "rd") ||
                 !strcmp(mnemonic, "mrs");
  for (uint8_t i = 0; i < OPERANDS(instruction).op_count; i++) {
    if ((int)OPERANDS(instruction).operands[i].type != OPERAND_MEMORY) continue;
    body->loads = true;
    body->acts |= stores(instruction, &OPERANDS(instruction).operands[i]);
  }
  follow_registers(handle, instruction, body);
}

/* Where the instruction jumps to; 0 if it does not, or not to a fixed place. */
static uint64_t jump_target(csh handle, const cs_insn *instruction) {
  uint8_t count = OPERANDS(instruction).op_count;
  bool fixed = count && (int)OPERANDS(instruction).operands[count - 1].type == OPERAND_NUMBER;
  return fixed && cs_insn_group(handle, instruction, CS_GRP_JUMP)
             ? (uint64_t)OPERANDS(instruction).operands[count - 1].imm
             : 0;
}

static bool find_loop(csh handle, const uint8_t *code, size_t size, uint64_t pc,
                      struct loop_span *loop) {
  cs_insn *all = NULL;
  size_t count = cs_disasm(handle, code, MIN(size, LOOP_BYTES), pc, 0, &all);
  *loop = (struct loop_span){0};
  for (size_t i = 0; i < count && !loop->start; i++) {
    uint64_t target = jump_target(handle, &all[i]);
    if (target && target <= pc) *loop = (struct loop_span){target, all[i].address + all[i].size};
  }
  cs_free(all, count);
  return loop->start && loop->end - loop->start <= LOOP_BYTES;
}

static bool only_waits(csh handle, const uint8_t *code, struct loop_span loop, bool seen) {
  cs_insn *all = NULL;
  size_t count = cs_disasm(handle, code, loop.end - loop.start, loop.start, 0, &all);
  struct loop_body body = {.acts =
                               !count || all[count - 1].address + all[count - 1].size != loop.end};
  for (size_t i = 0; i < count; i++) {
    follow(handle, &all[i], &body);
    /* The end of a longer loop, which a short one is a part of, would do more than is seen here. */
    uint64_t target = jump_target(handle, &all[i]);
    body.acts |= target && i + 1 < count && (target < loop.start || target > loop.end);
  }
  cs_free(all, count);
  for (size_t i = 0; i < body.taken_in.count; i++)
    body.acts |= has(&body.written, body.taken_in.all[i]);
  return body.loads && !body.calls && (seen || !body.acts);
}

/* It is kept, since a new decoder builds tables, which takes far longer than decoding a loop. */
static csh decoder(void) {
  static csh handle;
  if (!handle && cs_open(ARCHITECTURE, &handle) == CS_ERR_OK)
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  return handle;
}

bool spin_loop_around(const uint8_t *code, size_t size, uint64_t address, uint64_t pc, bool seen,
                      struct loop_span *loop) {
  csh handle = decoder();
  if (pc - address >= size || !handle) return false;
  return find_loop(handle, code + (pc - address), size - (pc - address), pc, loop) &&
         loop->start >= address && only_waits(handle, code + (loop->start - address), *loop, seen);
}

static bool spins_in_file(const struct elf_file *file, uint64_t pc, bool seen,
                          struct loop_span *loop) {
  struct bytes contents = elf_file_contents(file);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && pc - segment.p_vaddr < segment.p_filesz &&
        segment.p_offset < contents.size)
      return spin_loop_around(contents.data + segment.p_offset,
                              MIN(segment.p_filesz, contents.size - segment.p_offset),
                              segment.p_vaddr, pc, seen, loop);
  return false;
}

void spin_watch_finish(struct spin_watch *watch) {
  if (watch->hits) g_hash_table_unref(watch->hits);
}

void spin_watch_add(struct spin_watch *watch, struct binaries *binaries, code_address pc,
                    bool seen) {
  if (!watch->hits) watch->hits = g_hash_table_new(NULL, NULL);
  if (g_hash_table_size(watch->hits) >= MOST_ADDRESSES) g_hash_table_remove_all(watch->hits);
  /* Both counts are kept in one word. */
  gsize counts = GPOINTER_TO_SIZE(g_hash_table_lookup(watch->hits, GSIZE_TO_POINTER(pc)));
  counts += (gsize)1 << 32 | seen;
  g_hash_table_insert(watch->hits, GSIZE_TO_POINTER(pc), GSIZE_TO_POINTER(counts));
  uint32_t hits = (uint32_t)(counts >> 32), spinning = (uint32_t)counts;
  /* Registers also repeat by chance, but seldom. */
  seen = seen && spinning == 2 * HOT_SAMPLES && hits <= SEEN_ONE_IN * spinning;
  struct stage_selection *shared = &binaries->stage->selection;
  if ((hits != HOT_SAMPLES && !seen) || watch->found == STAGE_SPINS || is_in_spin_loop(shared, pc))
    return;
  const struct binary_file *file = binaries_get(binaries, code_module_number(pc));
  struct loop_span loop;
  if (!file || !file->info || !spins_in_file(file->info->binary, code_offset(pc), seen, &loop))
    return;
  struct stage_spin *spin = &shared->spins[watch->found++];
  STORE(spin->start, code_address_make(code_module_number(pc), loop.start));
  atomic_store(&spin->bytes, (uint32_t)(loop.end - loop.start));
}
