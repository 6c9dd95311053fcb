/* Callgrind's format holds no stacks: only the cost of each line, and of each call. */
#include "common/numbering.h"
#include "formats/export.h"

#include <inttypes.h>

/* The cost of a line, or of its calls to one function. */
struct entry {
  uint32_t function, line;
  uint32_t callee; /* or NO_INDEX */
  int64_t values[MAX_MEASURES];
};

enum name_kind { NAME_MODULE, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

struct callgrind {
  const struct export *export;
  FILE *out;
  GArray *entries;
  GHashTable *entry_numbers;
  GHashTable *names[NAME_KINDS];
  int64_t *inclusive[MAX_MEASURES]; /* by node */
  uint32_t *open_calls;             /* by function: how often it is on the stack */
};

/* A caller for the outermost frames, which is neither a place nor a function of the export. */
#define ROOT NO_INDEX
static const struct export_function root_function = {"[all]", "", ""};

static int64_t *sum_inclusive(const struct calltree *tree, const int64_t *self) {
  int64_t *sums = g_memdup2(self, tree->nodes->len * sizeof *self);
  for (uint32_t i = tree->nodes->len; i-- > 1;) sums[CALLTREE_NODE(tree, i)->parent] += sums[i];
  return sums;
}

static struct entry *find_entry(struct callgrind *callgrind, uint32_t place, uint32_t callee) {
  GArray *entries = callgrind->entries;
  uint32_t index = pairs_number(callgrind->entry_numbers, place, callee, entries->len);
  if (index == entries->len) {
    struct entry entry = {ROOT, 0, callee};
    if (place != ROOT) {
      entry.function = callgrind->export->function_of_place[place];
      entry.line = CALLTREE_PLACE(callgrind->export->tree, place)->line;
    }
    g_array_append_val(entries, entry);
  }
  return &g_array_index(entries, struct entry, index);
}

/* Readers add up the calls to a function, so a call within another to it must cost nothing. */
static void enter(struct callgrind *callgrind, uint32_t index) {
  const struct export *export = callgrind->export;
  const struct call_node *node = CALLTREE_NODE(export->tree, index);
  uint32_t function = export_function_of(export, index);
  bool recursive = callgrind->open_calls[function]++ > 0;
  struct entry *call =
      find_entry(callgrind, CALLTREE_NODE(export->tree, node->parent)->place, function);
  for (unsigned i = 0; i < export->measure_count && !recursive; i++)
    call->values[i] += callgrind->inclusive[i][index];
  struct entry *own = find_entry(callgrind, node->place, NO_INDEX);
  for (unsigned i = 0; i < export->measure_count; i++)
    own->values[i] += export->measures[i].self[index];
}

/* Depth first, without recursion: a stack may be very deep. */
static void walk(struct callgrind *callgrind) {
  const struct calltree *tree = callgrind->export->tree;
  for (uint32_t node = CALLTREE_NODE(tree, 0)->first_child; node != NO_INDEX;) {
    enter(callgrind, node);
    uint32_t next = CALLTREE_NODE(tree, node)->first_child;
    for (; next == NO_INDEX && node; node = CALLTREE_NODE(tree, node)->parent) {
      callgrind->open_calls[export_function_of(callgrind->export, node)]--;
      next = CALLTREE_NODE(tree, node)->next_sibling;
    }
    node = next;
  }
}

/* Readers miss the time that a function is outermost if it is also called. Only then does it need
 * a caller. */
static bool needs_root(const struct export *export) {
  const struct calltree *tree = export->tree;
  g_autofree bool *is_outermost = g_new0(bool, export->functions->len);
  for (uint32_t i = 1; i < tree->nodes->len; i++)
    if (!CALLTREE_NODE(tree, i)->parent) is_outermost[export_function_of(export, i)] = true;
  for (uint32_t i = 1; i < tree->nodes->len; i++)
    if (CALLTREE_NODE(tree, i)->parent && is_outermost[export_function_of(export, i)]) return true;
  return false;
}

static int compare_entries(const void *left, const void *right) {
  const struct entry *a = left, *b = right;
  if (a->function != b->function) return a->function < b->function ? -1 : 1;
  return (a->line > b->line) - (a->line < b->line);
}

/* A name is spelt once, and later stands as its number. */
static void write_name(struct callgrind *callgrind, const char *key, enum name_kind kind,
                       const char *name) {
  name += strspn(name, " ");
  if (!*name) name = "???";
  uint32_t next = g_hash_table_size(callgrind->names[kind]) + 1;
  uint32_t number = names_number(callgrind->names[kind], name, next);
  fprintf(callgrind->out, "%s=(%u)%s%s\n", key, number, number == next ? " " : "",
          number == next ? name : "");
}

static void write_function(struct callgrind *callgrind, uint32_t index, bool is_callee) {
  const struct export_function *function =
      index == ROOT ? &root_function : EXPORT_FUNCTION(callgrind->export, index);
  if (!is_callee) fputc('\n', callgrind->out);
  write_name(callgrind, is_callee ? "cob" : "ob", NAME_MODULE, function->module);
  write_name(callgrind, is_callee ? "cfi" : "fl", NAME_FILE, function->file);
  write_name(callgrind, is_callee ? "cfn" : "fn", NAME_FUNCTION, function->name);
}

static void write_entry(struct callgrind *callgrind, const struct entry *entry) {
  if (entry->callee != NO_INDEX) {
    write_function(callgrind, entry->callee, true);
    fputs("calls=1 0\n", callgrind->out); /* samples do not tell how many */
  }
  fprintf(callgrind->out, "%u", entry->line);
  for (unsigned i = 0; i < callgrind->export->measure_count; i++)
    fprintf(callgrind->out, " %" PRId64, entry->values[i]);
  fputc('\n', callgrind->out);
}

static void write_totals(const struct callgrind *callgrind, const char *key) {
  fprintf(callgrind->out, "\n%s:", key);
  for (unsigned i = 0; i < callgrind->export->measure_count; i++)
    fprintf(callgrind->out, " %" PRId64, callgrind->inclusive[i][0]);
  fputc('\n', callgrind->out);
}

static void write_all(struct callgrind *callgrind) {
  fputs("# callgrind format\nversion: 1\ncreator: causal\npositions: line\nevents:",
        callgrind->out);
  for (unsigned i = 0; i < callgrind->export->measure_count; i++)
    fprintf(callgrind->out, " %s", callgrind->export->measures[i].event);
  write_totals(callgrind, "summary");
  bool with_root = needs_root(callgrind->export);
  for (unsigned i = 0; i < callgrind->entries->len; i++) {
    const struct entry *entry = &g_array_index(callgrind->entries, struct entry, i);
    if (entry->function == ROOT && !with_root) continue;
    if (!i || entry->function != entry[-1].function)
      write_function(callgrind, entry->function, false);
    write_entry(callgrind, entry);
  }
  write_totals(callgrind, "totals");
}

void callgrind_write(const struct export *export, FILE *out) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
  g_autoptr(GHashTable) numbers = pairs_new();
  g_autoptr(GHashTable) modules = names_new(), files = names_new(), functions = names_new();
  g_autofree uint32_t *open_calls = g_new0(uint32_t, export->functions->len);
  struct callgrind callgrind = {
      export, out, entries, numbers, {modules, files, functions}, .open_calls = open_calls};
  for (unsigned i = 0; i < export->measure_count; i++)
    callgrind.inclusive[i] = sum_inclusive(export->tree, export->measures[i].self);
  walk(&callgrind);
  g_array_sort(entries, compare_entries);
  write_all(&callgrind);
  for (unsigned i = 0; i < export->measure_count; i++) g_free(callgrind.inclusive[i]);
}
