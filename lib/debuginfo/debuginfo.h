/* From addresses to source and back, for one ELF file. Reads lazily: opening costs the same for
 * any size of file. Addresses are as the ELF file numbers them. Not thread-safe. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct debuginfo;

struct debuginfo_options {
  bool debuginfod;                /* ask the servers in DEBUGINFOD_URLS for what is missing */
  const char *const *source_maps; /* "OLD=NEW" prefixes of source paths; NULL-ended, or NULL */
  bool symbols_only;              /* never read DWARF: function names, but no lines */
};

/* Strings live as long as the debuginfo. */
struct source_frame {
  const char *function; /* demangled, without parameters; NULL if unknown */
  const char *file;     /* normalised, and absolute if the compiler said where; NULL if unknown */
  uint32_t line;        /* 0 if unknown, or if the code belongs to no line */
};

/* `options` may be NULL, and need not outlive the call. */
struct debuginfo *debuginfo_open(const char *path, const struct debuginfo_options *options,
                                 GError **error);
void debuginfo_close(struct debuginfo *info);

/* The build ID in hex, or "sha256:" and a hash of the file if it has none. */
const char *debuginfo_build_id(struct debuginfo *info);

/* Whether it, or a separate debug file, has a line table. */
bool debuginfo_has_lines(struct debuginfo *info);

struct debuginfo_survey {
  const char *debug_file;   /* the separate file that holds the DWARF, or NULL */
  const char *missing_file; /* a debug file, .dwo or dwz file that is named but absent, or NULL */
  bool unreadable;          /* there is DWARF, but it is damaged or beyond this libdw */
  bool unoptimised;         /* every unit says that it was compiled without optimisation */
  GPtrArray *sources;       /* of const char *: each unit's main source file; the caller frees it */
};

/* Looks at every unit, to explain what is there and what is not. */
struct debuginfo_survey debuginfo_survey(struct debuginfo *info);

/* Fills `frames` with the inlined calls at `address`, innermost first, and returns how many: at
 * least one. Without DWARF the function comes from the symbol table. */
size_t debuginfo_frames(struct debuginfo *info, uint64_t address, struct source_frame *frames,
                        size_t capacity);

enum line_search { LINE_FOUND, LINE_HAS_NO_CODE, LINE_FILE_UNKNOWN };

/* Looks for code on a line, or inlined at it. `file` is any trailing part of the path. Appends to
 * `entries` (of uint64_t; may be NULL) one address per copy of the line: the one that a debugger
 * would break at. With LINE_HAS_NO_CODE, `nearest` is the closest line that has some.
 * A statement that was optimised away can leave a place to break at but nothing to sample: such a
 * line is found only if `entries` is given. */
enum line_search debuginfo_find_line(struct debuginfo *info, const char *file, uint32_t line,
                                     GArray *entries, uint32_t *nearest);

/* Whether there is a function of that name (plain, qualified or mangled), inlined or not. Appends
 * the entry address of each copy to `entries` (of uint64_t; may be NULL). */
bool debuginfo_find_function(struct debuginfo *info, const char *name, GArray *entries);
