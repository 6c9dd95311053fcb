/* V8 is told to log its code to a temporary file, and is given a stream that we read instead. Its
 * output for perf would not do: that names the wrong file for calls inlined from another. */
#include "runtime/languages/node/node.h"

#include "runtime/languages/code_map.h"
#include "runtime/languages/node/log.h"
#include "runtime/languages/replace.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>

#define SET_FLAGS "_ZN2v82V818SetFlagsFromStringEPKc"
#define GET_VERSION "_ZN2v82V810GetVersionEv"
/* The log has no lines for Sparkplug, the tier between the interpreter and the optimisers. Nor
 * does it tell of the copy of V8's builtins that short calls go to. */
#define FLAGS                                                                                      \
  "--no-sparkplug --no-short-builtin-calls --no-logfile-per-isolate --logfile=+ --log-code "

/* An unknown flag is reported on standard error. Node 18 has V8 10. */
enum { OLDEST_V8 = 10, FIRST_V8_WITH_POSITION_FLAG = 11 };
enum { BYTECODE_ARRAY_SLOT = -4, BYTECODE_OFFSET_SLOT = -5, SMALL_INTEGER_SHIFT = 32 };

extern void *__libc_stack_end; /* NOLINT: glibc's name for where argc and argv are */

static uintptr_t find_bytecode(uintptr_t fp) {
  return frame_word(fp, BYTECODE_ARRAY_SLOT) +
         (frame_word(fp, BYTECODE_OFFSET_SLOT) >> SMALL_INTEGER_SHIFT);
}

/* Options after the script's name are the script's. */
static bool user_wants_log(void) {
  char **word = (char **)__libc_stack_end + 1;
  while (*word && *++word && **word == '-')
    if (!strncmp(*word, "--prof", strlen("--prof")) || !strncmp(*word, "--log", strlen("--log")))
      return true;
  return false;
}

frame_translator *node_start(void) {
  void (*set_flags)(const char *) = dlsym(RTLD_DEFAULT, SET_FLAGS);
  /* Once V8 has started, which takes threads, changing a flag is fatal. */
  if (!set_flags || !__libc_single_threaded || user_wants_log()) return NULL;
  const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, GET_VERSION);
  long version = get_version ? strtol(get_version(), NULL, 10) : 0;
  if (version < OLDEST_V8 || !code_map_init(LANGUAGE_JAVASCRIPT, find_bytecode) ||
      !(replace_import(set_flags, "tmpfile64", v8_log_open) ||
        replace_import(set_flags, "tmpfile", v8_log_open)))
    return NULL;
  set_flags(version < FIRST_V8_WITH_POSITION_FLAG ? FLAGS "--log-source-code"
                                                  : FLAGS "--log-source-position");
  return code_map_translate;
}
