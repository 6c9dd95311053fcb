#include "debuginfo/line_table.h"

#include <dwarf.h>

/* The state machine of section 6.2 of the DWARF standard. */
struct machine {
  const struct line_header *header;
  const struct range_map *code;
  struct line_table *table;
  struct cursor program;
  struct line_row row;
  uint32_t sequence_start;
};

static void begin_sequence(struct machine *machine) {
  machine->sequence_start = machine->table->rows->len;
  machine->row =
      (struct line_row){.line = 1, .file = 1, .is_statement = machine->header->starts_as_statement};
}

static void emit_row(struct machine *machine) {
  g_array_append_val(machine->table->rows, machine->row);
}

static void end_sequence(struct machine *machine) {
  struct line_table *table = machine->table;
  machine->row.is_end = true;
  emit_row(machine);
  uint64_t low = g_array_index(table->rows, struct line_row, machine->sequence_start).address;
  if (range_map_find(machine->code, low) == NO_INDEX) {
    g_array_set_size(table->rows, machine->sequence_start);
  } else {
    range_map_add(&table->sequences, low, machine->row.address, table->sequence_starts->len);
    g_array_append_val(table->sequence_starts, machine->sequence_start);
  }
  begin_sequence(machine);
}

static void advance(struct machine *machine, uint64_t instructions) {
  machine->row.address += instructions * machine->header->instruction_bytes;
}

static void run_extended(struct machine *machine) {
  struct cursor operation = cursor_take(&machine->program, cursor_unsigned(&machine->program));
  uint8_t opcode = cursor_byte(&operation);
  if (opcode == DW_LNE_end_sequence) end_sequence(machine);
  if (opcode == DW_LNE_set_address) machine->row.address = cursor_fixed(&operation, operation.left);
}

static void run_standard(struct machine *machine, uint8_t opcode) {
  const struct line_header *header = machine->header;
  struct cursor *program = &machine->program;
  switch (opcode) {
  case DW_LNS_copy:
    emit_row(machine);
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
  emit_row(machine);
}

void line_table_init(struct line_table *table, const struct line_header *header,
                     const struct range_map *code) {
  *table = (struct line_table){.rows = g_array_new(FALSE, FALSE, sizeof(struct line_row)),
                               .sequence_starts = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
  struct machine machine = {header, code, table, header->program};
  begin_sequence(&machine);
  while (machine.program.left) {
    uint8_t opcode = cursor_byte(&machine.program);
    if (opcode >= header->opcode_base)
      run_special(&machine, opcode);
    else if (opcode)
      run_standard(&machine, opcode);
    else
      run_extended(&machine);
  }
  g_array_set_size(table->rows, machine.sequence_start); /* drops a sequence that was cut short */
  g_array_append_val(table->sequence_starts, machine.sequence_start);
  range_map_seal(&table->sequences);
}

void line_table_finish(struct line_table *table) {
  g_clear_pointer(&table->rows, g_array_unref);
  g_clear_pointer(&table->sequence_starts, g_array_unref);
  range_map_finish(&table->sequences);
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address) {
  uint32_t sequence = range_map_find(&table->sequences, address);
  if (sequence == NO_INDEX) return NULL;
  const struct line_row *rows = &g_array_index(table->rows, struct line_row, 0);
  uint32_t low = g_array_index(table->sequence_starts, uint32_t, sequence);
  uint32_t high = g_array_index(table->sequence_starts, uint32_t, sequence + 1) - 1;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (rows[middle].address <= address)
      low = middle;
    else
      high = middle;
  }
  return &rows[low];
}
