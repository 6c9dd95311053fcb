#include "runtime/languages/python/objects.h"

#include "runtime/languages/frame_cache.h"
#include "runtime/languages/functions.h"
#include "runtime/languages/python/lines.h"
#include "runtime/unwind/memory.h"
#include "stage/selection.h"

#include <string.h>

enum { PAGE_BYTES = 4096, LARGEST_LINE_TABLE = 1 << 24 };
enum { REFERENCE_TAG_MASK = 3, INSTRUCTION_BYTES = 2 };

static bool is_readable(struct reader *reader, uintptr_t address, size_t size) {
  if (address < PAGE_BYTES || address + size < address) return false;
  for (uintptr_t page = address / PAGE_BYTES; page * PAGE_BYTES < address + size; page++) {
    uintptr_t *known = &reader->pages[page % READER_PAGES];
    if (*known == page) continue;
    reader->probes++;
    if (!memory_probe(&(struct readable){0}, page * PAGE_BYTES)) return false;
    *known = page;
  }
  return true;
}

uint64_t reader_field(struct reader *reader, uintptr_t base, size_t offset, size_t size) {
  typedef uint64_t word __attribute__((aligned(1), may_alias));
  typedef uint32_t half __attribute__((aligned(1), may_alias));
  const void *at = (const void *)(base + offset);
  if (!base || !is_readable(reader, base + offset, size)) return 0;
  if (size == sizeof(word)) return *(const volatile word *)at;
  return size == sizeof(half) ? *(const volatile half *)at : *(const volatile uint8_t *)at;
}

static bool has_type(struct reader *reader, uintptr_t object, uintptr_t type) {
  return reader_pointer(reader, object, reader->python->layout->object.type) == type;
}

/* `buffer` has room for LONGEST_FUNCTION_TEXT bytes. */
static struct text read_string(struct reader *reader, uintptr_t string, char *buffer) {
  enum { WIDTH_MASK = 7, COMPACT = 8, ASCII = 16, LONGEST_LETTER = 4, ESCAPED_BYTES = 0xdc80 };
  const struct python_layout *layout = reader->python->layout;
  if (!has_type(reader, string, reader->python->string_type)) return (struct text){buffer, 0};
  uint64_t length = reader_pointer(reader, string, layout->object.size);
  /* The flags follow the length, the hash, and two bits or a byte that say if it is interned. */
  uint64_t flags = reader_field(reader, string, layout->object.size + 2 * sizeof length, 4) >>
                   (layout->free_threaded && layout->minor >= 14 ? 8 : 2);
  size_t width = flags & WIDTH_MASK;
  uintptr_t letters =
      string + (flags & ASCII ? layout->object.ascii_text : layout->object.wide_text);
  char *end = buffer;
  for (uint64_t i = 0; flags & COMPACT && width <= LONGEST_LETTER && i < length; i++) {
    uint32_t letter = 0;
    if (end + LONGEST_LETTER > buffer + LONGEST_FUNCTION_TEXT ||
        !is_readable(reader, letters + i * width, width))
      break;
    memcpy(&letter, (const void *)(letters + i * width), width);
    /* Python stands for a byte of a path that is not UTF-8 by a lone surrogate. */
    if (letter - ESCAPED_BYTES < 0x80)
      *end++ = (char)letter;
    else
      end = append_utf8(end, letter);
  }
  return (struct text){buffer, (size_t)(end - buffer)};
}

/* All that says which function and line a frame is at. */
struct position {
  uintptr_t name, file, lines;
  int32_t first_line, instruction;
};

static uint32_t find_line(struct reader *reader, const struct position *at) {
  const struct python_layout *layout = reader->python->layout;
  uint64_t size = reader_pointer(reader, at->lines, layout->object.size);
  uintptr_t table = at->lines + layout->object.size + 2 * sizeof size;
  if (!has_type(reader, at->lines, reader->python->bytes_type) || size > LARGEST_LINE_TABLE ||
      !is_readable(reader, table, size))
    return 0;
  return (layout->minor == 10 ? python_line_in_pairs : python_line_in_locations)(
      (const uint8_t *)table, size, at->first_line, at->instruction);
}

__attribute__((noinline)) static code_address describe(struct reader *reader,
                                                       const struct position *at) {
  char name[LONGEST_FUNCTION_TEXT], file[LONGEST_FUNCTION_TEXT];
  uint32_t function =
      functions_number(read_string(reader, at->name, name), read_string(reader, at->file, file));
  return language_frame(LANGUAGE_PYTHON, function, find_line(reader, at));
}

static int32_t find_instruction(struct reader *reader, uintptr_t frame, uintptr_t code) {
  const struct python_layout *layout = reader->python->layout;
  if (layout->minor == 10)
    return (int32_t)reader_field(reader, frame, layout->frame.instruction, 4);
  uintptr_t first = code + layout->code.instructions;
  uint64_t copy = layout->frame.copy ? reader_field(reader, frame, layout->frame.copy, 4) : 0;
  if (copy) /* an array of pointers, after its length */
    first = reader_pointer(reader, reader_pointer(reader, code, layout->code.copies),
                           (copy + 1) * sizeof first);
  intptr_t bytes = (intptr_t)(reader_pointer(reader, frame, layout->frame.instruction) - first);
  return (int32_t)(bytes / INSTRUCTION_BYTES);
}

code_address objects_describe_frame(struct reader *reader, uintptr_t frame) {
  const struct python_layout *layout = reader->python->layout;
  uintptr_t code = reader_pointer(reader, frame, layout->frame.code) & ~REFERENCE_TAG_MASK;
  if (!has_type(reader, code, reader->python->code_type)) return 0;
  struct position at = {reader_pointer(reader, code, layout->code.name),
                        reader_pointer(reader, code, layout->code.file),
                        reader_pointer(reader, code, layout->code.lines),
                        (int32_t)reader_field(reader, code, layout->code.first_line, 4),
                        find_instruction(reader, frame, code)};
  if (at.name == at.file) return 0; /* the interpreter's own, which runs after an __init__ */

  /* Freed code leaves its address to other code, so the key has what the code refers to as well. */
  uint64_t key = stage_mix(stage_mix(code) ^ at.name);
  key = stage_mix(stage_mix(key ^ at.file) ^ at.lines);
  key = stage_mix(key ^ ((uint64_t)at.first_line << 32 | (uint32_t)at.instruction));
  code_address found = frame_cache_find(key);
  if (found) return found;
  found = describe(reader, &at);
  frame_cache_store(key, found);
  return found;
}
