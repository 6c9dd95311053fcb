#include "flows/text.h"

#include "output/table.h"

#include <inttypes.h>

static char *duration_or_dash(double time) {
  return time < 0 ? g_strdup("-") : terminal_duration(time);
}

static void print_heading(const struct flow_summary *flow) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "\"%s\": %" PRId64 " ended", flow->name, flow->ends);
  const struct duration_summary *latency = &flow->latency;
  const char *const names[] = {"mean", "p50", "p90", "p99"};
  const double times[] = {latency->mean_ns, latency->p50_ns, latency->p90_ns, latency->p99_ns};
  for (size_t i = 0; flow->ends && i < G_N_ELEMENTS(times); i++) {
    if (times[i] < 0) {
      g_string_append_printf(text, "; too few for %s", names[i]);
      break;
    }
    g_autofree char *time = terminal_duration(times[i]);
    g_string_append_printf(text, "%s %s %s", i ? "," : ". Latency, experiments included:", names[i],
                           time);
  }
  terminal_print_wrapped("Flow ", STYLE_BOLD, text->str);
}

static char *successors_text(const GArray *successors) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < successors->len; i++) {
    const struct step_successor *next = &g_array_index(successors, struct step_successor, i);
    g_string_append_printf(text, "%s%s", i ? ", " : "", next->name ? next->name : "(end)");
    if (successors->len > 1) g_string_append_printf(text, " %.1f%%", next->share);
  }
  return g_string_free(text, FALSE);
}

static const struct step_summary *step_at(const struct flow_summary *flow, guint index) {
  return &g_array_index(flow->steps, struct step_summary, index);
}

static void print_chain(const struct flow_summary *flow) {
  struct table *table = table_new();
  table_column(table, "Step", FIT_LEFT);
  table_column(table, "Count", FIT_RIGHT);
  table_column(table, "Followed by", FIT_LEFT);
  for (guint i = 0; i < flow->steps->len; i++) {
    table_cell(table, STYLE_BOLD, "%s", step_at(flow, i)->name);
    table_cell(table, STYLE_PLAIN, "%" PRId64, step_at(flow, i)->count);
    table_take_cell(table, STYLE_PLAIN, successors_text(step_at(flow, i)->successors));
  }
  putchar('\n');
  table_print(table);
}

static void add_times(struct table *table, const char *step, const char *state, double share,
                      const struct duration_summary *durations) {
  table_cell(table, STYLE_BOLD, "%s", step);
  table_cell(table, STYLE_PLAIN, "%s", state);
  table_cell(table, STYLE_PLAIN, "%.1f%%", share);
  table_take_cell(table, STYLE_PLAIN, duration_or_dash(durations->mean_ns));
  table_take_cell(table, STYLE_PLAIN, duration_or_dash(durations->p50_ns));
  table_take_cell(table, STYLE_PLAIN, duration_or_dash(durations->p90_ns));
  table_take_cell(table, STYLE_PLAIN, duration_or_dash(durations->p99_ns));
}

static void print_times(const struct flow_summary *flow) {
  struct table *table = table_new();
  table_column(table, "Step", FIT_LEFT);
  table_column(table, "Time", FIT_LEFT);
  table_column(table, "Share", FIT_RIGHT);
  table_column(table, "Mean", FIT_RIGHT);
  table_optional_column(table, "p50", FIT_RIGHT);
  table_optional_column(table, "p90", FIT_RIGHT);
  table_optional_column(table, "p99", FIT_RIGHT);
  for (guint i = 0; i < flow->steps->len; i++) {
    const struct step_summary *step = step_at(flow, i);
    bool waits = step->waiting.total_ns > 0;
    if (waits) add_times(table, step->name, "waiting", step->waiting_share, &step->waiting);
    add_times(table, waits ? "" : step->name, "running", step->running_share, &step->running);
  }
  putchar('\n');
  table_print(table);
}

static void print_lines(const struct flow_summary *flow, unsigned most) {
  bool sampled = false;
  for (guint i = 0; i < flow->steps->len; i++) sampled |= step_at(flow, i)->lines->len > 0;
  if (!sampled || !most) return;
  struct table *table = table_new();
  table_column(table, "Step", FIT_LEFT);
  table_column(table, "Line", FIT_TAIL);
  table_column(table, "Share", FIT_RIGHT);
  table_optional_column(table, "Samples", FIT_RIGHT);
  table_optional_column(table, "Function", FIT_NAME);
  for (guint i = 0; i < flow->steps->len; i++) {
    const struct step_summary *step = step_at(flow, i);
    for (guint rank = 0; rank < MIN(step->lines->len, most); rank++) {
      const struct step_line *line = &g_array_index(step->lines, struct step_line, rank);
      table_cell(table, STYLE_BOLD, "%s", rank ? "" : step->name);
      table_take_cell(table, STYLE_PLAIN,
                      line->line ? terminal_location(line->file, line->line)
                                 : g_strdup("[out of scope]"));
      table_cell(table, STYLE_PLAIN, "%.1f%%", line->share);
      table_cell(table, STYLE_PLAIN, "%" PRId64, line->samples);
      table_cell(table, STYLE_DIM, "%s", line->function);
    }
  }
  putchar('\n');
  table_print(table);
}

static void print_slow_flow(const struct slow_flow_entry *entry, guint rank) {
  const struct slow_flow *flow = entry->flow;
  g_autofree char *latency = terminal_duration((double)flow->latency_ns);
  g_autofree char *start = terminal_duration((double)flow->start_ns);
  g_autofree char *title = g_strdup_printf("Slowest #%u: ", rank);
  g_autofree char *text = g_strdup_printf("%s, from %s into its run", latency, start);
  putchar('\n');
  terminal_print_wrapped(title, STYLE_BOLD, text);
  struct table *table = table_new();
  table_column(table, "Step", FIT_LEFT);
  table_column(table, "Waited", FIT_RIGHT);
  table_column(table, "Ran", FIT_RIGHT);
  table_optional_column(table, "Started at", FIT_RIGHT);
  table_optional_column(table, "Process/thread", FIT_RIGHT);
  for (uint32_t i = 0; i < flow->span_count; i++) {
    const struct flow_span *span = &flow->spans[i];
    table_cell(table, STYLE_PLAIN, "%s", flow_span_name(entry->run, span));
    table_take_cell(table, STYLE_PLAIN, terminal_duration((double)span->waiting_ns));
    table_take_cell(table, STYLE_PLAIN, terminal_duration((double)span->running_ns));
    table_take_cell(table, STYLE_PLAIN, terminal_duration((double)span->start_ns));
    table_cell(table, STYLE_DIM, "%d/%d", span->pid, span->tid);
  }
  table_print(table);
  if (flow->omitted_spans) printf("and %u more\n", flow->omitted_spans);
}

void flows_print(const struct flow_report *report, unsigned slowest, unsigned lines) {
  for (guint i = 0; i < report->flows->len; i++) {
    const struct flow_summary *flow = &g_array_index(report->flows, struct flow_summary, i);
    if (i) putchar('\n');
    print_heading(flow);
    print_chain(flow);
    print_times(flow);
    print_lines(flow, lines);
    for (guint rank = 0; rank < MIN(flow->slowest->len, slowest); rank++)
      print_slow_flow(&g_array_index(flow->slowest, struct slow_flow_entry, rank), rank + 1);
  }
}
