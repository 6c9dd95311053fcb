/* The inside of `struct debuginfo`: a binary's files, each opened when first needed. */
#pragma once

#include "debuginfo/debuginfo.h"
#include "debuginfo/dwarf/unit.h"
#include "debuginfo/files/symbols.h"

struct debuginfo {
  GRecMutex lock;
  bool debuginfod, symbols_only;
  const _Atomic instant_ns *download_deadline;
  struct elf_file *binary;
  struct elf_file *separate; /* its debug file, or NULL */
  struct elf_file *shared;   /* the file that dwz made, or NULL */
  bool sought_separate, unreadable;
  const char *missing_file, *changed_file, *build_id;
  GError *problem, *download_problem; /* why there are no lines */
  Dwarf *dwarf, *shared_dwarf;
  struct unit_context context;
  GArray *units; /* of struct unit: those with code; NULL until read */
  struct range_map units_by_address;
  GQueue kept_units; /* those that stay decoded, oldest first */
  size_t kept_bytes, units_read;
  struct symbols symbols;
};

/* Holds the lock until the end of the block. All that follows here needs it. */
#define BINARY_ENTER(info)                                                                         \
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) entered = g_rec_mutex_locker_new(&(info)->lock)

/* Of struct unit; empty if there is no DWARF. */
GArray *binary_units(struct debuginfo *info);

/* NULL if no unit holds `address`. */
struct unit *binary_unit_at(struct debuginfo *info, uint64_t address);

/* After a look-up: keeps what was read of the unit. Others may be forgotten, to bound memory. */
void binary_keep_unit(struct debuginfo *info, struct unit *unit);

/* For a search of all units: frees what it has read of this one. */
void binary_leave_unit(struct debuginfo *info, struct unit *unit);

const struct symbols *binary_symbols(struct debuginfo *info);
