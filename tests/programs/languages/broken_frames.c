/* Walks a frame that is its own caller and has no readable code, as a sample may find one while
 * Python 3.12 enters its loop. Prints the system calls that this would take. */
#include "runtime/languages/frame_cache.h"
#include "runtime/languages/functions.h"
#include "runtime/languages/python/frames.h"
#include "runtime/unwind/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { NO_CODE = 1 << 20 };

static int probes;

bool memory_probe(struct readable *known, uintptr_t address) {
  (void)known;
  probes++;
  return address != NO_CODE;
}

/* No frame gets as far as being named. */
char *append_utf8(char *end, uint32_t letter) { abort(); }
uint32_t functions_number(struct text name, struct text file) { abort(); }
code_address frame_cache_find(uint64_t key) { abort(); }
void frame_cache_store(uint64_t key, code_address frame) { abort(); }

int main(void) {
  const struct python python = {python_layout_for("3.12.1 "), .code_type = 1};
  const struct python_layout *layout = python.layout;
  uintptr_t thread[32] = {0}, activation[32] = {0}, frame[32] = {0};
  thread[layout->thread.activation / sizeof *thread] = (uintptr_t)activation;
  activation[layout->activation.frame / sizeof *activation] = (uintptr_t)frame;
  frame[layout->frame.previous / sizeof *frame] = (uintptr_t)frame;
  frame[layout->frame.code / sizeof *frame] = NO_CODE;
  struct python_frame listed[8];
  bool is_cut = false;
  size_t count = python_list_frames(&python, (uintptr_t)thread, listed, 8, &is_cut);
  printf("%d\n", probes);
  return count || !is_cut;
}
