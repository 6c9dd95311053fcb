#include "report/json_lines.h"

#include "report/sentences.h"

#include <jansson.h>

static int append_bytes(const char *bytes, size_t size, void *row) {
  g_string_append_len(row, bytes, (gssize)size);
  return 0;
}

static void put_key(GString *row, const char *key) {
  if (row->len && !strchr("[{", row->str[row->len - 1])) g_string_append(row, ", ");
  if (key) g_string_append(g_string_append(g_string_append_c(row, '"'), key), "\": ");
}

/* `key` is NULL within an array. */
static void put_raw(GString *row, const char *key, const char *json) {
  put_key(row, key);
  g_string_append(row, json);
}

static void put_text(GString *row, const char *key, const char *text) {
  const char *end = text;
  while ((guchar)*end >= ' ' && *end != '"' && *end != '\\') end++;
  put_key(row, key);
  if (!*end) {
    g_string_append_c(g_string_append_len(g_string_append_c(row, '"'), text, end - text), '"');
    return;
  }
  json_t *string = json_string_nocheck(text);
  json_dump_callback(string, append_bytes, row, JSON_ENCODE_ANY);
  json_decref(string);
}

/* Writes `number` / 10^`decimals`. printf would take most of the report's time. */
static void put_number(GString *row, const char *key, int64_t number, int decimals) {
  char digits[32], *start = digits + sizeof digits;
  *--start = '\0';
  for (; decimals > 1 && number % 10 == 0; decimals--) number /= 10;
  int64_t rest = ABS(number);
  for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
    if (place && place == decimals) *--start = '.';
    *--start = (char)('0' + rest % 10);
  }
  if (number < 0) *--start = '-';
  put_raw(row, key, start);
}

static void put_figure(GString *row, const char *key, double figure) {
  put_number(row, key, isfinite(figure) ? llround(CLAMP(figure, -1e12, 1e12) * 1e6) : 0, 6);
}

static void put_flag(GString *row, const char *key, bool flag) {
  put_raw(row, key, flag ? "true" : "false");
}

static void put_location(GString *row, const char *file, uint32_t line) {
  g_autofree char *location = g_strdup_printf("%s:%u", file, line);
  put_text(row, "location", location);
}

/* Ends the object, which the caller has begun. */
static void end_with_estimate(GString *row, const char *key, struct estimate estimate) {
  put_figure(row, key, estimate.value);
  put_figure(row, "low", estimate.low);
  put_figure(row, "high", estimate.high);
  g_string_append_c(row, '}');
}

static void put_curve(GString *row, const GArray *curve) {
  put_raw(row, "curve", "[");
  for (guint i = 0; i < curve->len; i++) {
    const struct curve_entry *entry = AT(curve, curve_entry, i);
    put_raw(row, NULL, "{");
    put_number(row, "line_speedup", entry->line_speedup, 0);
    put_number(row, "experiments", entry->experiments, 0);
    end_with_estimate(row, "program_speedup", entry->program_speedup);
  }
  g_string_append_c(row, ']');
}

static void put_doubts(GString *row, const struct report *report, uint32_t doubts) {
  static const char *const codes[] = {"spinning", "unseen-waits", "paced", "outside",
                                      "io-uring", "contention",   "load"};
  G_STATIC_ASSERT(G_N_ELEMENTS(codes) == DOUBT_COUNT);
  put_raw(row, "doubts", "[");
  for (int bit = 0; bit < DOUBT_COUNT; bit++) {
    if (!(doubts >> bit & 1)) continue;
    put_raw(row, NULL, "{");
    put_text(row, "code", codes[bit]);
    put_text(row, "text", doubt_in_full(report->predictions, 1 << bit));
    g_string_append_c(row, '}');
  }
  g_string_append_c(row, ']');
}

static void put_callers(GString *row, const struct report *report,
                        const struct line_prediction *line) {
  g_autoptr(GArray) chains = overview_callers(report->overview, line, CHAINS_PER_LINE);
  put_raw(row, "callers", "[");
  for (guint i = 0; i < chains->len; i++) {
    const struct caller_chain *chain = AT(chains, caller_chain, i);
    put_raw(row, NULL, "{");
    put_figure(row, "share", chain->share);
    put_raw(row, "frames", "[");
    for (uint32_t depth = 0; depth < chain->length; depth++) {
      put_raw(row, NULL, "{");
      put_text(row, "function", chain->callers[depth]->function);
      put_location(row, chain->callers[depth]->file, chain->callers[depth]->line);
      g_string_append_c(row, '}');
    }
    g_string_append(row, "]}");
  }
  g_string_append_c(row, ']');
}

static void put_names(GString *row, const struct report *report,
                      const struct line_prediction *line) {
  static const char *const kinds[] = {[TARGET_LINE] = "line",
                                      [TARGET_FUNCTION] = "function",
                                      [TARGET_FILE] = "file",
                                      [TARGET_THREAD] = "thread",
                                      [TARGET_PATH] = "path"};
  g_autofree char *label = report_line_label(report, line);
  put_location(row, line->file, line->line);
  put_text(row, "label", label);
  put_text(row, "kind", kinds[line->kind]);
  put_text(row, "file", line->file);
  put_number(row, "line", line->line, 0);
  put_text(row, "function", line->function);
  put_text(row, "source", line->source);
}

static void put_line(GString *row, const struct report *report,
                     const struct point_prediction *point, const struct line_prediction *line) {
  g_autofree char *summary = sentence_for_line(report, point, line);
  put_raw(row, NULL, "{");
  put_names(row, report, line);
  put_number(row, "samples", line->samples, 0);
  put_figure(row, "share", line->share);
  if (line->kind == TARGET_FUNCTION) {
    put_figure(row, "self_share", line->self_share);
    put_flag(row, "passes_through", report_folds(report, line));
  }
  put_number(row, "experiments", line->experiments, 0);
  put_raw(row, "impact", "{");
  end_with_estimate(row, "program_speedup", line->impact);
  if (point->kind == POINT_THROUGHPUT) {
    put_raw(row, "throughput", "{");
    end_with_estimate(row, "gain", throughput_gain(line->impact));
  }
  put_text(row, "basis", line->basis == BASIS_OWN ? "own" : "group");
  put_flag(row, "at_most", line->at_most);
  put_figure(row, "criticality", line->criticality);
  put_text(row, "verdict", verdict_text(line->verdict));
  put_text(row, "summary", summary);
  put_doubts(row, report, line->doubts);
  put_curve(row, line->curve);
  put_callers(row, report, line);
  g_string_append_c(row, '}');
}

void print_lines_json(const struct report *report, const struct point_prediction *point,
                      guint top) {
  guint lines = point->lines->len;
  guint count = top && top < G_MAXUINT ? MIN(top, lines) : lines + point->wholes->len;
  g_autoptr(GString) row = g_string_new(NULL);
  putchar('[');
  for (guint i = 0; i < count && !ferror(stdout); i++) {
    put_line(g_string_truncate(row, 0), report, point,
             i < lines ? POINT_LINE(point, i) : AT(point->wholes, line_prediction, i - lines));
    fputs(i ? ",\n    " : "\n    ", stdout);
    fwrite(row->str, 1, row->len, stdout);
  }
  putchar(']');
}
