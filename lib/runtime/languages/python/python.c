#include "runtime/languages/python/python.h"

#include "runtime/base/stage_change.h"
#include "runtime/languages/functions.h"
#include "runtime/languages/python/frames.h"
#include "runtime/languages/python/gil.h"
#include "runtime/languages/python/points.h"
#include "runtime/thread/thread.h"
#include "runtime/unwind/module.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_PYTHON_FRAMES = 256 };

static struct python python;
static const char *unknown_version = "";
static struct readable interpreter; /* its machine code */

/* It only reads a thread-local value, and faulthandler too calls it in signal handlers. */
static uintptr_t (*this_thread_state)(void);

/* The interpreter's own frames are left out, so that its time is that of the Python function. They
 * stay if the user has put it in scope, or has linked it into a program. */
static bool is_shown(const struct native_stack *native, size_t index) {
  uintptr_t pc = native->registers[index].pc;
  uint32_t module = code_module_number(native->frames[index]) - 1;
  return pc < interpreter.low || pc >= interpreter.high ||
         (module < STAGE_MODULES && !LOAD(the_stage->modules.entries[module].out_of_scope));
}

/* A Python frame takes the place of the evaluation loop whose C frame holds its anchor. */
static void translate(const struct native_stack *native, struct frame_list *list) {
  struct python_frame listed[MOST_PYTHON_FRAMES];
  bool is_cut = false;
  size_t count =
      python_list_frames(&python, this_thread_state(), listed, MOST_PYTHON_FRAMES, &is_cut);
  functions_announce(LANGUAGE_PYTHON);
  if (is_cut) the_stage->modules.cut_stacks.too_deep++;
  size_t next = 0;
  for (size_t i = 0; i < count; i++) {
    uintptr_t anchor = listed[i].anchor;
    for (; next < native->depth && native->registers[next].sp <= anchor; next++) {
      bool is_loop = next + 1 < native->depth && native->registers[next + 1].sp > anchor;
      if (!is_loop && is_shown(native, next)) frame_list_add(list, native->frames[next]);
    }
    frame_list_add(list, listed[i].frame);
  }
  for (; next < native->depth; next++)
    if (!count || is_shown(native, next)) frame_list_add(list, native->frames[next]);
}

static void report_unknown_version(void) {
  const char *version = unknown_version;
  char *shown = the_stage->languages.unknown_python;
  size_t length = strcspn(version, "|(");
  while (length && (length >= STAGE_VERSION_BYTES || version[length - 1] == ' ')) length--;
  if (length && !*shown) memcpy(shown, version, length);
}
ON_STAGE_CHANGE(report_unknown_version);

frame_translator *python_start(void) {
  const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
  struct module module;
  if (!get_version || !module_find((uintptr_t)get_version, &module)) return NULL;
  const char *version = get_version();
  python =
      (struct python){python_layout_for(version), (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type"),
                      (uintptr_t)dlsym(RTLD_DEFAULT, "PyUnicode_Type"),
                      (uintptr_t)dlsym(RTLD_DEFAULT, "PyBytes_Type")};
  this_thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
  if (!python.layout || !python.code_type || !this_thread_state) {
    unknown_version = version;
    report_unknown_version();
    return NULL;
  }
  interpreter = (struct readable){module.low, module.high};
  python_gil_init();
  python_points_start(python.layout);
  return translate;
}
