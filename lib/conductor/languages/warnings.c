#include "conductor/languages/warnings.h"

#include "analysis/predict/warnings.h"
#include "conductor/messages/notes.h"
#include "conductor/stage_file.h"
#include "debuginfo/scope/interpreters.h"

/* A script that only starts the real program stays below these. */
enum { FEWEST_SAMPLES = 25, SMALLEST_PERCENT = 10 };

/* The kinds of stack. Those of an interpreter are its index in the table, and come after. */
enum { NATIVE, GENERATED, FIRST_INTERPRETER, KINDS = UINT8_MAX + 1 };

static uint8_t kind_of(const struct interpreter *interpreter, uint32_t entered) {
  /* The table starts with the languages that have frames, in their order. */
  if (!interpreter || (interpreter->frames_are_read && entered >> (interpreter - interpreters) & 1))
    return NATIVE;
  return (uint8_t)(FIRST_INTERPRETER + (interpreter - interpreters));
}

/* A new array, beside the run's stacks. */
static uint8_t *classify_stacks(const struct run *run, uint32_t entered) {
  g_autofree uint8_t *of_module = g_malloc(run->modules->len + 1);
  for (guint i = 0; i < run->modules->len; i++) {
    const struct module *module = RUN_AT(run, modules, module, i);
    of_module[i] = module->in_scope ? NATIVE : kind_of(interpreter_of_file(module->path), entered);
  }
  g_autofree uint8_t *of_frame = g_malloc(run->frames->len + 1);
  for (guint i = 0; i < run->frames->len; i++) {
    const struct frame *frame = RUN_AT(run, frames, frame, i);
    if (frame->module == NO_INDEX)
      of_frame[i] = frame->kernel ? NATIVE : GENERATED;
    else
      of_frame[i] = of_module[frame->module]
                        ?: frame->in_scope && frame->line
                           ? NATIVE
                           : kind_of(interpreter_of_loop(frame->function), entered);
  }
  uint8_t *kinds = g_malloc(run->stacks->len + 1);
  for (guint i = 0; i < run->stacks->len; i++) {
    const struct stack *stack = RUN_AT(run, stacks, stack, i);
    uint8_t outer = stack->caller == NO_INDEX ? NATIVE : kinds[stack->caller];
    /* An unknown caller may be no more than a walk that went astray. */
    kinds[i] = outer >= FIRST_INTERPRETER ? outer : of_frame[stack->frame];
  }
  return kinds;
}

/* NATIVE if no other kind has enough of the samples. */
static int commonest_blind_kind(const struct run *run, uint32_t entered) {
  g_autofree uint8_t *kinds = classify_stacks(run, entered);
  int64_t counts[KINDS] = {0}, total = 0;
  for (guint i = 0; i < run->samples->len; i++) {
    const struct sample *sample = RUN_AT(run, samples, sample, i);
    if (sample->state != SAMPLE_USER && sample->state != SAMPLE_KERNEL) continue;
    counts[kinds[sample->stack]] += sample->count;
    total += sample->count;
  }
  int best = GENERATED;
  for (int kind = FIRST_INTERPRETER; kind < KINDS; kind++)
    if (counts[kind] > counts[best]) best = kind;
  return counts[best] >= FEWEST_SAMPLES && 100 * counts[best] >= SMALLEST_PERCENT * total ? best
                                                                                          : NATIVE;
}

static void warn_of_limits(struct run *run, const struct stage_languages *shared) {
  if (atomic_load(&shared->without_libc))
    note_add(run, "no-libc",
             "A program that does not use libc, such as Go without cgo, ran unprofiled. Build it "
             "with CGO_ENABLED=1 go build -ldflags=-linkmode=external.");
  if (atomic_load(&shared->unnamed))
    note_add(run, "too-many-functions",
             "The program has more functions than there is room to name, about 200,000, so some "
             "frames have no name. Profile fewer programs, or less of this one, in one run.");
}

bool languages_warn(struct run *run, const struct stage_languages *shared) {
  warn_of_limits(run, shared);
  g_autofree char *version = STAGE_TEXT(shared->unknown_python);
  uint32_t entered = atomic_load(&shared->entered);
  if (*version)
    note_add(
        run, "no-python-frames",
        "The frames of Python %s cannot be read, so its samples have only native frames. Use a "
        "release of CPython from 3.%d to 3.%d.",
        version, OLDEST_PYTHON_MINOR, NEWEST_PYTHON_MINOR);
  if (run_has_note(run, "no-script-lines") || (*version && !entered)) return true;
  int kind = commonest_blind_kind(run, entered | (*version ? 1U << LANGUAGE_PYTHON : 0));
  if (kind == NATIVE) return false;
  g_autofree char *text =
      kind == GENERATED
          ? g_strdup("Much of the time is in code that the program made as it ran, as a JIT does, "
                     "whose lines causal cannot see. That time goes to the line that called it, "
                     "if any. Use the JIT's own profiler for it.")
          : interpreter_warning(&interpreters[kind - FIRST_INTERPRETER]);
  note_add(run, "no-script-lines", "%s", g_strdelimit(text, "\n", ' '));
  return true;
}

const char *languages_advise_on_point(const struct stage_languages *shared) {
  uint32_t entered = atomic_load(&shared->entered);
  if (entered >> LANGUAGE_PYTHON & 1)
    return "In Python, name FUNCTION, CLASS.METHOD or FILE.py:LINE; in an installed package, "
           "MODULE.FUNCTION, with the module that defines it. Its source must be there, and "
           "`causal run` must start the program.";
  return entered ? "Points cannot be put in JavaScript or Java. Leave --progress out, or name "
                   "`requests` or call:NAME."
                 : NULL;
}
