#include "formats/export.h"
#include "formats/import.h"

#include <inttypes.h>

static char *label_of(const struct export *export, uint32_t place) {
  const char *name = EXPORT_FUNCTION(export, export->function_of_place[place])->name;
  bool needs_mark = CALLTREE_PLACE(export->tree, place)->kernel &&
                    !g_str_has_suffix(name, "_[k]") && strcmp(name, "[kernel]") != 0;
  return g_strdelimit(g_strconcat(name, needs_mark ? "_[k]" : "", NULL), ";", ':');
}

/* Fills `line` from its end, since a node knows only its callers. */
static void spell_stack(const struct calltree *tree, char *const *labels, uint32_t leaf,
                        GString *line) {
  size_t end = 0;
  for (uint32_t node = leaf; node; node = CALLTREE_NODE(tree, node)->parent)
    end += strlen(labels[CALLTREE_NODE(tree, node)->place]) + 1;
  g_string_set_size(line, end);
  for (uint32_t node = leaf; node; node = CALLTREE_NODE(tree, node)->parent) {
    const char *label = labels[CALLTREE_NODE(tree, node)->place];
    size_t length = strlen(label);
    line->str[--end] = node == leaf ? ' ' : ';';
    end -= length;
    memcpy(line->str + end, label, length); /* NOLINT(bugprone-not-null-terminated-result) */
  }
  if (*line->str == '#' || g_str_has_prefix(line->str, "//"))
    g_string_prepend_c(line, '_'); /* or it would be a comment */
}

/* `value / divisor` in full, where the divisor is a power of ten. */
static void write_quotient(int64_t value, int64_t divisor, FILE *out) {
  fprintf(out, "%" PRId64 "%s", value / divisor, value % divisor ? "." : "");
  for (int64_t rest = value % divisor; rest; rest %= divisor) {
    divisor /= 10;
    fputc('0' + (int)(rest / divisor), out);
  }
}

/* Imported stacks keep their fractions. Others get whole numbers, which every tool can read. */
static int64_t *values_of(const struct export *export, duration_ns unit, int64_t *divisor) {
  const struct run *run = export->first_run;
  *divisor = 1;
  if (run->times_unknown) {
    *divisor = run->sample_weight;
    return export_times_in(export, 1);
  }
  if (unit == UNIT_SAMPLES && export->measure_count > 1)
    return g_memdup2(export->measures[1].self, export->tree->nodes->len * sizeof(int64_t));
  if (unit == UNIT_SAMPLES) unit = MICROSECOND;
  if (run->origin != ORIGIN_FOLDED) return export_times_in(export, unit);
  *divisor = unit;
  return export_times_in(export, 1);
}

void folded_write(const struct export *export, duration_ns unit, FILE *out) {
  const struct calltree *tree = export->tree;
  g_auto(GStrv) labels = g_new0(char *, tree->places->len + 1);
  for (uint32_t i = 0; i < tree->places->len; i++) labels[i] = label_of(export, i);
  int64_t divisor = 1;
  g_autofree int64_t *values = values_of(export, unit, &divisor);
  g_autoptr(GString) line = g_string_new(NULL);
  for (uint32_t i = 1; i < tree->nodes->len; i++) {
    if (!values[i]) continue;
    spell_stack(tree, labels, i, line);
    fputs(line->str, out);
    write_quotient(values[i], divisor, out);
    fputc('\n', out);
  }
}
