#include "debuginfo/scope/interpreters.h"

#include <fnmatch.h>
#include <glib.h>

const struct interpreter interpreters[] = {
    {"Python", "python python[0-9]* libpython[0-9]*", "_PyEval_EvalFrameDefault", true},
    {"JavaScript", "node nodejs libnode.so*", NULL, true},
    {"Java", "java libjvm.so libjli.so libjava.so", NULL, true},
    {"Perl", "perl perl[0-9]* libperl.so*", "Perl_runops_standard"},
    {"Ruby", "ruby ruby[0-9]* libruby*", "vm_exec_core"},
    {"Lua", "lua lua[0-9]* liblua[0-9.-]*", "luaV_execute"},
    {"LuaJIT", "luajit luajit-* libluajit*"},
    {"PHP", "php php[0-9]* php-fpm* php-cgi* libphp*", "execute_ex"},
    {"Tcl", "tclsh tclsh[0-9]* wish wish[0-9]* libtcl[0-9]*", "TEBCresume"},
    {"R", "R libR.so", "bcEval"},
    {"PyPy", "pypy pypy[0-9]* libpypy*"},
    {"MicroPython", "micropython", "mp_execute_bytecode"},
    {"QuickJS", "qjs", "JS_CallInternal"},
    {"Duktape", "duk libduktape.so*", "duk__js_execute_bytecode_inner"},
    {"JavaScript", "deno bun d8 jsc gjs-console libmozjs* libjavascriptcoregtk*"},
    {"Erlang", "beam beam.smp"},
    {".NET", "dotnet libcoreclr.so mono mono-sgen libmonosgen*"},
    {"Julia", "julia libjulia*"},
    {"Guile", "guile guile-[0-9]* libguile-*", "vm_regular_engine"},
    {"Lisp", "sbcl clisp ecl libecl.so* racket chezscheme"},
    {"Emacs Lisp", "emacs emacs-*", "exec_byte_code"},
    {"OCaml bytecode", "ocamlrun", "caml_interprete"},
    {"Octave", "octave-cli* octave-gui liboctinterp.so*"},
    {"WebAssembly", "wasmtime wasmer wasm3 iwasm"},
    {"Rexx", "rexx regina libregina.so*"},
    {"AWK", "awk gawk mawk original-awk", "r_interpret"},
    {"shell", "bash zsh zsh[0-9-]* ksh ksh[0-9]* fish"},
    {NULL}};

const struct interpreter *interpreter_of_file(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  for (const struct interpreter *interpreter = interpreters; interpreter->language; interpreter++) {
    g_auto(GStrv) patterns = g_strsplit(interpreter->files, " ", -1);
    for (char **pattern = patterns; *pattern; pattern++)
      if (fnmatch(*pattern, name, 0) == 0) return interpreter;
  }
  return NULL;
}

const struct interpreter *interpreter_of_loop(const char *function) {
  for (const struct interpreter *interpreter = interpreters; interpreter->language; interpreter++)
    if (interpreter->loop && !g_strcmp0(interpreter->loop, function)) return interpreter;
  return NULL;
}

char *interpreter_warning(const struct interpreter *interpreter) {
  return g_strdup_printf(
      "The program runs %s code whose lines causal cannot see, so they are not ranked.\n%s To rank "
      "the lines of the interpreter itself, give --binary-scope %% --source-scope %%.",
      interpreter->language,
      interpreter->frames_are_read
          ? "It sees them if `causal run` starts the usual launcher: python, node or java."
          : "Use that language's own profiler.");
}
