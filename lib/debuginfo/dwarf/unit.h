/* One compilation unit. Its files, lines and bodies are each read when first asked for. */
#pragma once

#include "debuginfo/dwarf/bodies.h"
#include "debuginfo/dwarf/line_table.h"

/* What the units of one binary share. */
struct unit_context {
  struct line_sections sections;
  struct range_map code;
  GStringChunk *strings;
  GHashTable *names; /* the address of a function's entry, to its name */
  GStrv source_maps;
  const char *missing_split_file; /* the first that was needed, or NULL */
};

struct unit {
  struct unit_context *context;
  Dwarf_Die die;
  const char *own_path; /* of the file that was compiled, if it is this unit's alone; or NULL */
  bool is_remapped, is_twin; /* its recorded path is relative; see twins.h */
  const char *twin_label;
  size_t kept_bytes; /* for the owner; 0 once it is forgotten */
  struct line_header header;
  const char **paths; /* by file number */
  GArray *rows;
  struct line_index line_index;
  struct bodies functions;   /* those that are not inlined */
  bool has_all_functions;    /* not just the outer ones */
  struct bodies bodies;      /* of the whole unit, or else of this function: */
  const void *only_function; /* the address of its entry */
};

void unit_init(struct unit *unit, struct unit_context *context, const Dwarf_Die *die);

/* Frees what was read. Strings stay valid, and the unit may be used again. */
void unit_forget(struct unit *unit);

uint32_t unit_file_count(struct unit *unit);

/* For a search of the whole unit. The rows are of struct line_row. */
const GArray *unit_rows(struct unit *unit);
const struct bodies *unit_bodies(struct unit *unit);

/* As line_index_find. */
uint64_t unit_row_at(struct unit *unit, uint64_t address, struct line_row *row);

/* The innermost body, or NULL. It reads little more than that function, and so `bodies` may hold no
 * other. Bodies that were found before are gone. */
struct body *unit_body_at(struct unit *unit, uint64_t address);

/* About how much it holds. */
size_t unit_bytes(const struct unit *unit);

/* Strings live as long as the context, and are NULL if unknown. */
const char *unit_path(struct unit *unit, uint32_t file);
const char *unit_main_path(struct unit *unit);
const char *unit_body_name(struct unit *unit, struct body *body);

/* The line on which the body's function begins, and its file. 0 and NULL if unknown. */
uint32_t unit_body_start(struct unit *unit, struct body *body, const char **file);

/* False if the compiler did not record its options. */
bool unit_is_unoptimised(struct unit *unit);

bool unit_is_clangs(struct unit *unit);

/* The name of the unit's .dwo file if that cannot be read; otherwise NULL. */
const char *unit_missing_split_file(struct unit *unit);

/* Frees `text`, which may be NULL, and returns an equal string that lives as long as `context`. */
const char *unit_context_keep(struct unit_context *context, char *text);
