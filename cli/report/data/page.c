#include "report/data/page.h"

#include "flows/json.h"
#include "output/json.h"
#include "report/data/outcomes.h"
#include "report/data/tree.h"
#include "report/json.h"
#include "report/sentences.h"

enum { SLOWEST_FLOWS = 8 };

static const struct point_prediction *find_flow(const struct report *report, const char *name) {
  for (guint i = 0; i < report->points->len; i++) {
    const struct point_prediction *point = report->points->pdata[i];
    if (point->kind == POINT_FLOW && !strcmp(point->name, name)) return point;
  }
  return NULL;
}

/* A flow is followed by itself under each other metric, whose report this makes in `others`. */
static GArray *list_outcomes(const struct report *report, struct report others[METRIC_COUNT]) {
  GArray *outcomes = g_array_new(FALSE, FALSE, sizeof(struct outcome));
  for (guint i = 0; i < report->points->len; i++) {
    const struct point_prediction *point = report->points->pdata[i];
    g_array_append_vals(outcomes, &(struct outcome){report, point}, 1);
    for (int metric = 0; metric < METRIC_COUNT && point->kind == POINT_FLOW; metric++) {
      if (metric == (int)report->metric) continue;
      struct report *other = &others[metric];
      if (!other->input)
        report_init(other, report->input,
                    (struct report_options){metric, NULL, report->source_dir});
      g_array_append_vals(outcomes, &(struct outcome){other, find_flow(other, point->name)}, 1);
    }
  }
  return outcomes;
}

/* These come first, so that the hottest files get the room for their text. */
static void add_hot_subjects(struct page_tables *tables, json_t *page) {
  for (guint i = 0; i < tables->report->overview->hot_lines->len; i++) {
    const struct hot_line *hot = REPORT_HOT_LINE(tables->report, i);
    page_subject(tables,
                 &(struct line_prediction){*hot->file ? TARGET_LINE : TARGET_FUNCTION, hot->file,
                                           hot->function, hot->source, hot->line,
                                           .share = hot->share},
                 0);
  }
  json_object_set_new(page, "hot_subjects",
                      json_integer((json_int_t)json_array_size(tables->subjects.entries)));
}

static json_t *page_flows(const struct report *report) {
  struct flow_report *flows = flow_report_new(report->input->runs);
  json_t *object = json_pack("{so so}", "flows", flows_json(flows, SLOWEST_FLOWS), "warnings",
                             terminal_json_strings(flows->warnings));
  flow_report_free(flows);
  return object;
}

static json_t *facts_json(const struct report *report) {
  const struct overhead *overhead = &report->overview->overhead;
  json_t *verdicts = json_array(), *doubts = json_array();
  for (int verdict = 0; verdict <= VERDICT_SMALL_GAIN; verdict++)
    json_array_append_new(verdicts, json_string(verdict_text(verdict)));
  for (int bit = 0; bit < DOUBT_COUNT; bit++)
    json_array_append_new(doubts, json_string(doubt_in_full(report->predictions, 1 << bit)));
  return json_pack("{so so so sI sI sI so so so so}", "summary",
                   report_json_take(sentence_for_report(report)), "command",
                   terminal_json_strings(report_run(report)->command), "runs",
                   report_json_take(runs_text(report->input->runs->len, overhead->launches)),
                   "samples", (json_int_t)report->predictions->samples, "dropped_samples",
                   (json_int_t)overhead->dropped_samples, "wall_ns", (json_int_t)overhead->wall_ns,
                   "overhead", report_json_overhead(overhead), "verdicts", verdicts, "doubts",
                   doubts, "flows", page_flows(report));
}

static void add_threads(struct page_tables *tables, json_t *page) {
  const struct thread_summary *summary = &tables->report->threads;
  json_t *threads = json_array(), *waits = json_array();
  for (guint i = 0; i < summary->crews->len; i++) {
    const struct crew *crew = AT(summary->crews, crew, i);
    json_array_append_new(threads, json_pack("{ss si sf sf sf}", "name", crew->name, "count",
                                             crew->threads, "cpu_ns", crew->running_ns, "sleep_ns",
                                             crew->asleep_ns, "wait_ns", crew->waited_ns));
  }
  for (guint i = 0; i < summary->waits->len; i++) {
    const struct wait_site *wait = AT(summary->waits, wait_site, i);
    json_array_append_new(waits, json_pack("{si si sI sI ss sf}", "waiter", wait->crew, "rival",
                                           wait->rival, "file", page_file(tables, wait->file, true),
                                           "line", (json_int_t)wait->line, "call", wait->call, "ns",
                                           wait->time_ns));
  }
  json_object_set_new(page, "threads", threads);
  json_object_set_new(page, "waits", waits);
}

static struct context_classes classify(const struct report *report, const GArray *outcomes) {
  g_autoptr(GPtrArray) models = g_ptr_array_new();
  for (guint i = 0; i < outcomes->len; i++)
    g_ptr_array_add(models, AT(outcomes, outcome, i)->point->model);
  return context_classes_of(report->predictions->tests, models);
}

json_t *page_data(const struct report *report, guint top) {
  struct report others[METRIC_COUNT] = {0};
  g_autoptr(GArray) outcomes = list_outcomes(report, others);
  struct page_tables tables;
  page_tables_init(&tables, report);
  struct context_classes classes = classify(report, outcomes);
  json_t *page = facts_json(report);
  add_hot_subjects(&tables, page);
  json_object_set_new(page, "warnings", page_warnings(&tables, report->warnings));
  json_object_set_new(page, "outcomes", page_outcomes(&tables, outcomes, &classes, top));
  json_object_set_new(page, "tree", page_tree(&tables, &classes));
  add_threads(&tables, page);
  context_classes_finish(&classes);
  page_tables_finish(&tables, page);
  for (int metric = 0; metric < METRIC_COUNT; metric++)
    if (others[metric].input) report_finish(&others[metric]);
  return page;
}
