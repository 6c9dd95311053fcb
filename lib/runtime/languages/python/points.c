/* An audit hook shows each module to points.py as it is about to run. If that returns a copy with
 * counting added, a hook on the next frame runs the copy in its place. The rest of the program
 * runs with no tracing, and so at its usual speed. */
#include "runtime/languages/python/points.h"

#include "runtime/flows/marks.h"
#include "runtime/points/named.h"
#include "runtime/points/visits.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/single_threaded.h>

typedef struct python_object object;
typedef object *evaluator(void *thread_state, char *frame, int throwing);

struct method {
  const char *name;
  object *(*function)(object *self, object *argument);
  int flags;
  const char *help;
};

enum { TAKES_TUPLE = 1, TAKES_ONE = 8, FILE_INPUT = 257 };

#define PYTHON_API(ROW)                                                                            \
  ROW(int, PyArg_ParseTuple, (object *, const char *, ...))                                        \
  ROW(object *, PyCFunction_NewEx, (struct method *, object *, object *))                          \
  ROW(object *, PyDict_GetItemString, (object *, const char *))                                    \
  ROW(void, PyErr_Clear, (void))                                                                   \
  ROW(void, PyErr_Fetch, (object **, object **, object **))                                        \
  ROW(object *, PyErr_NoMemory, (void))                                                            \
  ROW(void, PyErr_Restore, (object *, object *, object *))                                         \
  ROW(object *, PyEval_EvalCode, (object *, object *, object *))                                   \
  ROW(void *, PyInterpreterState_Get, (void))                                                      \
  ROW(void *, PyInterpreterState_Main, (void))                                                     \
  ROW(unsigned long, PyLong_AsUnsignedLong, (object *))                                            \
  ROW(object *, PyObject_CallObject, (object *, object *))                                         \
  ROW(int, PyObject_IsTrue, (object *))                                                            \
  ROW(object *, PyRun_StringFlags, (const char *, int, object *, object *, void *))                \
  ROW(int, PySys_AddAuditHook, (int (*)(const char *, object *, void *), void *))                  \
  ROW(object *, PyTuple_GetItem, (object *, long))                                                 \
  ROW(object *, Py_BuildValue, (const char *, ...))                                                \
  ROW(void, Py_DecRef, (object *))                                                                 \
  ROW(int, Py_IsInitialized, (void))                                                               \
  ROW(evaluator *, _PyInterpreterState_GetEvalFrameFunc, (void *))                                 \
  ROW(void, _PyInterpreterState_SetEvalFrameFunc, (void *, evaluator *))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define DECLARE(type, name, parameters) type(*name) parameters;
static struct { PYTHON_API(DECLARE) } api;
/* NOLINTEND(bugprone-macro-parentheses) */

static const char source[] = {
#include "lib/runtime/languages/points_py.inc"
    0};

static const struct python_layout *layout;
static object *_Atomic instrument;
static evaluator *usual_evaluator;
static _Atomic int waiting_threads;
static THREAD_LOCAL bool instrumenting;
static THREAD_LOCAL object *original, *replacement;

static uint32_t named_index(object *number) {
  return (uint32_t)api.PyLong_AsUnsignedLong(number) % STAGE_POINTS;
}

/* Each point is a site of its own, though the interpreter makes all the calls from one. */
static const void *site_of(uint32_t named) { return &named_states[named]; }

static object *visit(object *self, object *index) {
  (void)self;
  uint32_t named = named_index(index);
  points_visit_named(named, site_of(named));
  return api.Py_BuildValue("");
}

static object *begin(object *self, object *index) {
  (void)self;
  uint32_t named = named_index(index);
  const struct stage_named_point *shared = &the_stage->sites.named[named];
  struct mark now;
  bool counts = points_admit_thread(shared->thread) && mark_take(&now, site_of(named));
  return api.Py_BuildValue("k", counts ? flow_begin_at(&now, shared->name) : 0);
}

static object *end(object *self, object *token) {
  (void)self;
  struct mark now;
  if (mark_take(&now, (const void *)end)) flow_end_at(&now, api.PyLong_AsUnsignedLong(token));
  return api.Py_BuildValue("");
}

/* That word of --progress; empty if it is not for us to count, and None after the last. */
static object *name_of(object *self, object *index) {
  (void)self;
  uint32_t named = named_index(index);
  const struct stage_named_point *shared = &the_stage->sites.named[named];
  if (api.PyLong_AsUnsignedLong(index) >= LOAD(the_stage->sites.named_count))
    return api.Py_BuildValue("");
  bool is_ours = !shared->call[0] && named_adopt(named);
  return api.Py_BuildValue("y", is_ours ? shared->name : "");
}

/* report(index, nearest_line): with a line, the point's own has no code; with 0, it is found. */
static object *report(object *self, object *arguments) {
  (void)self;
  unsigned named = 0, nearest_line = 0;
  if (!api.PyArg_ParseTuple(arguments, "II", &named, &nearest_line)) return NULL;
  struct stage_script_point *point = &the_stage->languages.points[named % STAGE_POINTS];
  STORE(point->nearest_line, nearest_line);
  if (!nearest_line) STORE(point->found, 1);
  return api.Py_BuildValue("");
}

static object *load_instrument(void) {
  static struct method methods[] = {{"visit", visit, TAKES_ONE},
                                    {"begin", begin, TAKES_ONE},
                                    {"end", end, TAKES_ONE},
                                    {"name_of", name_of, TAKES_ONE},
                                    {"report", report, TAKES_TUPLE}};
  enum { COUNT = sizeof methods / sizeof *methods };
  object *made[COUNT];
  for (int i = 0; i < COUNT; i++) made[i] = api.PyCFunction_NewEx(&methods[i], NULL, NULL);
  object *globals =
      api.Py_BuildValue("{s(NNNNN)}", "PROFILER", made[0], made[1], made[2], made[3], made[4]);
  if (!globals) return NULL;
  api.Py_DecRef(api.PyRun_StringFlags(source, FILE_INPUT, globals, globals, NULL));
  return api.PyDict_GetItemString(globals, "instrument");
}

static object *field_of(const char *frame, size_t offset) {
  enum { REFERENCE_TAG_MASK = 3 };
  return (object *)(*(const uintptr_t *)(frame + offset) & ~(uintptr_t)REFERENCE_TAG_MASK);
}

/* Whoever evaluates a frame must dispose of it. An exception thrown into it does that. */
static void abandon_frame(void *thread_state, char *frame) {
  object *type = NULL, *value = NULL, *traceback = NULL;
  api.PyErr_Fetch(&type, &value, &traceback);
  api.PyErr_NoMemory();
  usual_evaluator(thread_state, frame, true);
  api.PyErr_Restore(type, value, traceback);
}

static object *evaluate(void *thread_state, char *frame, int throwing) {
  if (field_of(frame, layout->frame.code) != original)
    return usual_evaluator(thread_state, frame, throwing);
  object *code = replacement, *globals = field_of(frame, layout->frame.globals);
  original = replacement = NULL;
  if (!--waiting_threads)
    api._PyInterpreterState_SetEvalFrameFunc(api.PyInterpreterState_Get(), usual_evaluator);
  object *result =
      api.PyEval_EvalCode(code, globals, field_of(frame, layout->frame.locals) ?: globals);
  api.Py_DecRef(code);
  if (layout->minor >= 12) abandon_frame(thread_state, frame);
  return result;
}

static void replace_when_run(object *code, object *copy) {
  void *interpreter = api.PyInterpreterState_Get();
  original = code;
  replacement = copy;
  if (waiting_threads++) return;
  usual_evaluator = api._PyInterpreterState_GetEvalFrameFunc(interpreter);
  api._PyInterpreterState_SetEvalFrameFunc(interpreter, evaluate);
}

static int on_event(const char *event, object *arguments, void *unused) {
  (void)unused;
  if (strcmp(event, "exec") != 0 || instrumenting || original || !api.Py_IsInitialized() ||
      api.PyInterpreterState_Get() != api.PyInterpreterState_Main())
    return 0;
  instrumenting = true;
  if (!instrument) instrument = load_instrument();
  object *copy = instrument ? api.PyObject_CallObject(instrument, arguments) : NULL;
  instrumenting = false;
  if (copy && api.PyObject_IsTrue(copy))
    replace_when_run(api.PyTuple_GetItem(arguments, 0), copy);
  else
    api.Py_DecRef(copy);
  /* points.py catches its own errors, so this is such as a KeyboardInterrupt, and the program's. */
  if (instrument && !copy) return -1;
  api.PyErr_Clear();
  return 0;
}

void python_points_start(const struct python_layout *python_layout) {
  if (!LOAD(the_stage->sites.named_count) || !__libc_single_threaded) return;
#define LOOK_UP(type, name, parameters)                                                            \
  api.name = dlsym(RTLD_DEFAULT, #name);                                                           \
  found &= api.name != NULL;
  bool found = true;
  PYTHON_API(LOOK_UP)
  layout = python_layout;
  if (found && !api.Py_IsInitialized()) api.PySys_AddAuditHook(on_event, NULL);
}
