#include "debuginfo/dwarf/die_names.h"

#include "common/demangle.h"
#include "debuginfo/names.h"

#include <dwarf.h>
#include <glib.h>

/* Bounds on chains of references, which a damaged file can tie in a loop. */
enum { MOST_REFERENCES = 8, MOST_QUALIFIERS = 32 };

/* The entries from a unit's down to a function's declaration. */
struct lineage {
  Dwarf_Die dies[MOST_QUALIFIERS];
  int count;
};

static const char *inherited_text(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *plain_name_of_die(Dwarf_Die *die) { return inherited_text(die, DW_AT_name); }

const char *linkage_name_of_die(Dwarf_Die *die) {
  return inherited_text(die, DW_AT_linkage_name) ?: inherited_text(die, DW_AT_MIPS_linkage_name);
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
  for (int i = 0; i < MOST_REFERENCES; i++) {
    Dwarf_Attribute link;
    Dwarf_Die target;
    if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
        !dwarf_attr(&die, DW_AT_specification, &link))
      break;
    if (!dwarf_formref_die(&link, &target)) break;
    die = target;
  }
  return die;
}

/* GCC's has the coroutine's own name, and no mangled one. */
static bool is_coroutine_body(Dwarf_Die *die) {
  Dwarf_Die declaration = declaration_of(*die), child;
  if (!dwarf_hasattr(&declaration, DW_AT_artificial)) return false;
  for (int end = dwarf_child(&declaration, &child); !end; end = dwarf_siblingof(&child, &child))
    if (dwarf_tag(&child) == DW_TAG_formal_parameter)
      return !g_strcmp0(plain_name_of_die(&child), "frame_ptr");
  return false;
}

bool die_is_fragment(Dwarf_Die *die) {
  const char *name = plain_name_of_die(die) ?: "";
  return g_str_has_prefix(name, "{async_") ||
         symbol_is_fragment(linkage_name_of_die(die) ?: name) || is_coroutine_body(die);
}

/* Steps from `die` to its child that is, or contains, the entry at `offset`. */
static bool descend_towards(Dwarf_Die *die, Dwarf_Off offset) {
  Dwarf_Die next;
  if (dwarf_child(die, &next) != 0) return false;
  do *die = next;
  while (dwarf_siblingof(die, &next) == 0 && dwarf_dieoffset(&next) <= offset);
  return true;
}

static struct lineage lineage_of(Dwarf_Die *die) {
  struct lineage lineage = {.count = 0};
  Dwarf_Die declaration = declaration_of(*die), outer;
  Dwarf_Off offset = dwarf_dieoffset(&declaration);
  for (bool more = dwarf_diecu(&declaration, &outer, NULL, NULL);
       more && dwarf_dieoffset(&outer) < offset && lineage.count + 1 < MOST_QUALIFIERS;
       more = descend_towards(&outer, offset))
    lineage.dies[lineage.count++] = outer;
  lineage.dies[lineage.count++] = declaration;
  return lineage;
}

static bool is_lambda_type(Dwarf_Die *die) {
  Dwarf_Die member;
  if (dwarf_tag(die) != DW_TAG_structure_type || plain_name_of_die(die)) return false;
  for (int end = dwarf_child(die, &member); !end; end = dwarf_siblingof(&member, &member))
    if (dwarf_hasattr(&member, DW_AT_artificial) &&
        g_str_has_prefix(plain_name_of_die(&member) ?: "", "operator()"))
      return true;
  return false;
}

static bool is_declared_before(Dwarf_Die *a, Dwarf_Die *b) {
  int lines[2] = {0}, columns[2] = {0};
  dwarf_decl_line(a, &lines[0]);
  dwarf_decl_line(b, &lines[1]);
  dwarf_decl_column(a, &columns[0]);
  dwarf_decl_column(b, &columns[1]);
  if (lines[0] != lines[1]) return lines[0] < lines[1];
  return columns[0] != columns[1] ? columns[0] < columns[1] : a->addr < b->addr;
}

static unsigned count_earlier_lambdas(Dwarf_Die *scope, Dwarf_Die *lambda, int depth) {
  unsigned count = 0;
  Dwarf_Die child;
  for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child))
    if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < MOST_QUALIFIERS)
      count += count_earlier_lambdas(&child, lambda, depth + 1);
    else
      count += is_lambda_type(&child) && is_declared_before(&child, lambda);
  return count;
}

static void append_qualifier(GString *text, struct lineage *lineage, int index) {
  Dwarf_Die *die = &lineage->dies[index];
  const char *name = plain_name_of_die(die);
  int tag = dwarf_tag(die), scope = index - 1;
  if (is_lambda_type(die)) {
    while (scope && dwarf_tag(&lineage->dies[scope]) == DW_TAG_lexical_block) scope--;
    g_string_append_printf(
        text, "{lambda#%u}::", 1 + count_earlier_lambdas(&lineage->dies[scope], die, 0));
  } else if (tag == DW_TAG_namespace) {
    g_string_append_printf(text, "%s::", name ?: "(anonymous namespace)");
  } else if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
    g_string_append_printf(text, "%s::", name ?: "{unnamed type}");
  }
}

static char *name_within(Dwarf_Die *die, int depth);

static bool is_in_c(Dwarf_Die *die) {
  Dwarf_Die declaration = declaration_of(*die), unit;
  int language = dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : DW_LANG_C89;
  return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11 ||
         language == DW_LANG_Go;
}

/* GCC gives no mangled name to a C++ function that is local to its file, such as a lambda, nor to a
 * parallel region. It puts their entries inside that of the function that they are written in. */
static char *qualify(Dwarf_Die *die, const char *name, int depth) {
  bool is_region = symbol_is_outlined(name);
  if (is_in_c(die) && !is_region) return g_strdup(name);
  struct lineage lineage = lineage_of(die);
  int parent = lineage.count - 2;
  while (parent > 0 && dwarf_tag(&lineage.dies[parent]) != DW_TAG_subprogram) parent--;
  g_autofree char *outer =
      parent > 0 && depth < MOST_REFERENCES ? name_within(&lineage.dies[parent], depth + 1) : NULL;
  if (is_region) return outer ? g_steal_pointer(&outer) : name_from_symbol(name);
  GString *text = g_string_new(NULL);
  if (outer) g_string_append_printf(text, "%s::", outer);
  for (int i = MAX(parent, 0) + 1; i + 1 < lineage.count; i++) append_qualifier(text, &lineage, i);
  return g_string_free(g_string_append(text, name), FALSE);
}

/* Rust's symbols call all closures and async bodies closures, and may not number them. Its entries
 * do better: {closure#1}, {async_block#0}, {async_fn#0}. Frees `name`. */
static char *tell_closures_apart(Dwarf_Die *die, char *name) {
  struct lineage lineage = lineage_of(die);
  g_autoptr(GString) closures = g_string_new(NULL);
  for (int i = lineage.count; i--;) {
    const char *own = plain_name_of_die(&lineage.dies[i]);
    char *last = g_strrstr(name, "::{");
    if (!own || *own != '{' || !last || strstr(last + 1, "::") || !strstr(last, "closure")) break;
    *last = '\0';
    if (g_str_has_prefix(own, "{async_fn#")) continue;
    g_string_prepend_len(closures, own, (gssize)strcspn(own, "<"));
    g_string_prepend(closures, "::");
  }
  g_autofree char *function = name;
  return g_strconcat(function, closures->str, NULL);
}

bool symbol_says_more(const char *symbol, Dwarf_Die *die, const char *name) {
  bool is_mangled = g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R");
  return !name ||
         (is_mangled && !linkage_name_of_die(die) && !g_strcmp0(name, plain_name_of_die(die)));
}

char *name_refined_by_die(Dwarf_Die *die, char *name) {
  const char *own = plain_name_of_die(die);
  return own && *own == '{' ? tell_closures_apart(die, name) : name;
}

static char *name_within(Dwarf_Die *die, int depth) {
  const char *linkage_name = linkage_name_of_die(die), *name = plain_name_of_die(die);
  char *demangled = linkage_name ? demangle(linkage_name) : NULL;
  if (demangled) return name_refined_by_die(die, demangled);
  return name ? qualify(die, name, depth) : g_strdup(linkage_name);
}

char *name_from_die(Dwarf_Die *die) { return name_within(die, 0); }
