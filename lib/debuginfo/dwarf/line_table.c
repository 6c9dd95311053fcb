#include "debuginfo/dwarf/line_table.h"

#include <dwarf.h>

enum { ROWS_PER_MARK = 128 };

/* The state machine of section 6.2 of the DWARF standard. */
struct machine {
  const struct line_header *header;
  struct cursor program;
  struct line_row row;
  bool emitted;
};

struct line_mark {
  struct line_row row;
  size_t left; /* bytes of the program after that row */
};

static void begin_sequence(struct machine *machine) {
  machine->row =
      (struct line_row){.line = 1, .file = 1, .is_statement = machine->header->starts_as_statement};
}

static void advance(struct machine *machine, uint64_t instructions) {
  machine->row.address += instructions * machine->header->instruction_bytes;
}

static void run_extended(struct machine *machine) {
  struct cursor operation = cursor_take(&machine->program, cursor_unsigned(&machine->program));
  uint8_t opcode = cursor_byte(&operation);
  machine->row.is_end = opcode == DW_LNE_end_sequence;
  machine->emitted = machine->row.is_end;
  if (opcode == DW_LNE_set_address) machine->row.address = cursor_fixed(&operation, operation.left);
}

static void run_standard(struct machine *machine, uint8_t opcode) {
  const struct line_header *header = machine->header;
  struct cursor *program = &machine->program;
  switch (opcode) {
  case DW_LNS_copy:
    machine->emitted = true;
    break;
  case DW_LNS_advance_pc:
    advance(machine, cursor_unsigned(program));
    break;
  case DW_LNS_advance_line:
    machine->row.line += (uint32_t)cursor_leb128(program, true);
    break;
  case DW_LNS_set_file:
    machine->row.file = (uint32_t)cursor_unsigned(program);
    break;
  case DW_LNS_negate_stmt:
    machine->row.is_statement = !machine->row.is_statement;
    break;
  case DW_LNS_const_add_pc:
    advance(machine, (255U - header->opcode_base) / header->line_range);
    break;
  case DW_LNS_fixed_advance_pc:
    machine->row.address += cursor_fixed(program, 2);
    break;
  default:
    for (int i = 0; i < header->operand_counts[opcode - 1]; i++) cursor_unsigned(program);
  }
}

static void run_special(struct machine *machine, uint8_t opcode) {
  const struct line_header *header = machine->header;
  int step = opcode - header->opcode_base;
  advance(machine, (uint64_t)(step / header->line_range));
  machine->row.line += (uint32_t)(header->line_base + step % header->line_range);
  machine->emitted = true;
}

/* Runs on to the next row. */
static bool next_row(struct machine *machine) {
  if (machine->row.is_end) begin_sequence(machine);
  for (machine->emitted = false; machine->program.left && !machine->emitted;) {
    uint8_t opcode = cursor_byte(&machine->program);
    if (opcode >= machine->header->opcode_base)
      run_special(machine, opcode);
    else if (opcode)
      run_standard(machine, opcode);
    else
      run_extended(machine);
  }
  return machine->emitted;
}

/* Runs on to the first row of the next sequence that is in `code`. */
static bool next_sequence(struct machine *machine, const struct range_map *code) {
  while (next_row(machine)) {
    if (!machine->row.is_end && range_map_find(code, machine->row.address) != NO_INDEX) return true;
    while (!machine->row.is_end && next_row(machine)) continue;
  }
  return false;
}

GArray *line_table_read(const struct line_header *header, const struct range_map *code) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct line_row));
  struct machine machine = {header, header->program, {.is_end = true}};
  while (next_sequence(&machine, code)) {
    guint start = rows->len;
    do g_array_append_val(rows, machine.row);
    while (!machine.row.is_end && next_row(&machine));
    if (!machine.row.is_end) g_array_set_size(rows, start); /* it was cut short */
  }
  return rows;
}

void line_index_init(struct line_index *index, const struct line_header *header,
                     const struct range_map *code) {
  *index = (struct line_index){g_array_new(FALSE, FALSE, sizeof(struct line_mark))};
  struct machine machine = {header, header->program, {.is_end = true}};
  while (next_sequence(&machine, code))
    while (!machine.row.is_end && machine.program.left) {
      struct line_mark mark = {machine.row, machine.program.left};
      for (int i = 0; i < ROWS_PER_MARK && !machine.row.is_end && next_row(&machine); i++) continue;
      range_map_add(&index->by_address, mark.row.address, machine.row.address, index->marks->len);
      g_array_append_val(index->marks, mark);
    }
  range_map_seal(&index->by_address);
}

void line_index_finish(struct line_index *index) {
  g_clear_pointer(&index->marks, g_array_unref);
  range_map_finish(&index->by_address);
}

uint64_t line_index_find(const struct line_index *index, const struct line_header *header,
                         uint64_t address, struct line_row *row) {
  uint32_t number = range_map_find(&index->by_address, address);
  if (number == NO_INDEX) return 0;
  const struct line_mark *mark = &g_array_index(index->marks, struct line_mark, number);
  struct machine machine = {header, header->program, mark->row};
  cursor_take(&machine.program, machine.program.left - mark->left);
  do *row = machine.row;
  while (!row->is_end && next_row(&machine) && machine.row.address <= address);
  return machine.row.address > address ? machine.row.address : 0;
}
