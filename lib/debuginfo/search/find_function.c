/* From a function's name to addresses. */
#include "common/demangle.h"
#include "common/function_name.h"
#include "debuginfo/binary.h"
#include "debuginfo/dwarf/die_names.h"
#include "debuginfo/names.h"
#include "debuginfo/search/name_sieve.h"
#include "debuginfo/shared_code.h"

struct search {
  const char *text;
  struct function_name *name; /* NULL if `text` is mangled, and so means one overload */
  GArray *entries;            /* or NULL */
  GHashTable *known;
  bool found;
};

static void add_copy(struct search *search, uint64_t address, bool is_fragment) {
  search->found = true;
  if (search->entries && !is_fragment && g_hash_table_add(search->known, GSIZE_TO_POINTER(address)))
    g_array_append_val(search->entries, address);
}

static bool symbol_matches(const struct search *search, const char *symbol) {
  if (g_str_has_prefix(symbol, search->text) &&
      (!symbol[strlen(search->text)] ||
       (!search->name && strchr(".@", symbol[strlen(search->text)]))))
    return true;
  if (!search->name || !strstr(symbol, function_name_word(search->name))) return false;
  g_autofree char *name = name_from_symbol(symbol);
  return function_name_covers(search->name, name);
}

/* With virtual bases a destructor has two forms. GCC copies its body; clang's one calls the other.
 */
static bool calls_other_form(struct debuginfo *info, const char *symbol, uint64_t address) {
  struct unit *unit =
      symbol && symbol_is_complete_destructor(symbol) ? binary_unit_at(info, address) : NULL;
  return unit && unit_is_clangs(unit);
}

static void search_symbols(struct debuginfo *info, struct search *search) {
  const struct symbols *symbols = binary_symbols(info);
  for (guint i = 0; i < symbols->all->len; i++) {
    const struct symbol *symbol = &g_array_index(symbols->all, struct symbol, i);
    if (!symbol->is_resolver && symbol_matches(search, symbol->name))
      add_copy(search, symbol->address,
               (symbol_is_fragment(symbol->name) ||
                calls_other_form(info, symbol->name, symbol->address)) &&
                   strcmp(symbol->name, search->text) != 0);
  }
}

/* Making a body's full name is costly, and its own name rules out nearly all. */
static bool body_matches(const struct search *search, struct unit *unit, struct body *body) {
  const char *linkage_name = linkage_name_of_die(&body->die);
  if (!g_strcmp0(linkage_name, search->text)) return true;
  if (!search->name) return false;
  const char *own = plain_name_of_die(&body->die) ?: "", *word = function_name_word(search->name);
  bool may_match = strstr(linkage_name ?: "", word) || strstr(own, word) || strchr(own, '.') ||
                   g_str_has_prefix(own, "operator");
  return may_match && function_name_covers(search->name, unit_body_name(unit, body));
}

/* GCC may split a function in two and then inline either part. Only the first begins a call. */
static bool is_fragment(struct debuginfo *info, struct unit *unit, struct body *body) {
  struct body *caller = bodies_at(&unit->bodies, body->caller);
  if (die_is_fragment(&body->die) ||
      calls_other_form(info, linkage_name_of_die(&body->die), body->entry))
    return true;
  if (!caller) {
    const struct symbol *symbol = symbols_find(binary_symbols(info), body->entry);
    return symbol && symbol_is_fragment(symbol->name);
  }
  int line = 0;
  return unit_body_name(unit, caller) == unit_body_name(unit, body) &&
         !die_is_fragment(&caller->die) && dwarf_decl_line(&body->die, &line) == 0 &&
         (uint32_t)line == body->call_line;
}

static void search_unit(struct debuginfo *info, struct search *search, struct unit *unit) {
  const struct bodies *bodies = unit_bodies(unit);
  for (guint i = 0; i < bodies->all->len; i++) {
    struct body *body = bodies_at(bodies, i);
    if (body_matches(search, unit, body))
      add_copy(search, body->entry, is_fragment(info, unit, body));
  }
}

static void search_units(struct debuginfo *info, struct search *search) {
  const char *word = search->name ? function_name_word(search->name) : search->text;
  /* Otherwise the word is a qualifier, which the function's own entry need not have. */
  bool is_own_name = g_str_has_suffix(search->text, word) && !strstr(search->text, "operator");
  struct name_sieve *sieve = name_sieve_new(info, is_own_name ? word : "");
  GArray *units = binary_units(info);
  for (guint i = 0; i < units->len && (search->entries || !search->found); i++) {
    struct unit *unit = &g_array_index(units, struct unit, i);
    if (name_sieve_passes(sieve, unit)) search_unit(info, search, unit);
    binary_leave_unit(info, unit);
  }
  name_sieve_free(sieve);
}

bool debuginfo_find_function(struct debuginfo *info, const char *name, GArray *entries) {
  BINARY_ENTER(info);
  if (debuginfo_has_changed(info)) return false;
  g_autofree char *demangled = demangle(name);
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  struct search search = {name, demangled ? NULL : function_name_new(name), entries, known};
  search_symbols(info, &search);
  if (entries || !search.found) search_units(info, &search);
  g_clear_pointer(&search.name, function_name_free);
  return search.found;
}

char *debuginfo_explain_entries(struct debuginfo *info, const char *name, const GArray *entries) {
  BINARY_ENTER(info);
  if (debuginfo_has_changed(info)) return NULL;
  if (!entries->len)
    return g_strdup_printf(
        "\"%s\" has code, but none that runs once for each call: an async function's body runs "
        "each time it is resumed. Name a line in it that runs once, as FILE:LINE, or keep it from "
        "being inlined.",
        name);
  for (guint i = 0; i < entries->len && !info->symbols_only; i++) {
    const struct symbols *symbols = binary_symbols(info);
    const struct symbol *symbol = symbols_find(symbols, g_array_index(entries, uint64_t, i));
    g_autofree char *own = symbol ? name_from_symbol(symbol->name) : NULL;
    g_autofree char *shared = symbol ? shared_code_name(symbols, symbol, own) : NULL;
    if (shared)
      return g_strdup_printf("\"%s\" is in code that is shared, so visits to all of these count: "
                             "%s. Link without --icf to keep them apart.",
                             name, shared);
  }
  return NULL;
}
