/* A comparison as JSON. docs/hotspots.md lists the fields. */
#include "diff/view.h"

static json_t *side_json(const struct diff_view *view, enum side side) {
  g_autofree char *path = g_utf8_make_valid(view->paths[side], -1);
  return json_pack("{ss ss sI}", "path", path, "build", view->builds[side]->id, "runs",
                   (json_int_t)view->builds[side]->runs->len);
}

static json_t *baseline_json(const struct point_change *change, enum side side) {
  const struct point_prediction *point = change->sides[side];
  double cost_ns = change->measured.costs_ns[side];
  if (cost_ns <= 0) return json_null();
  return json_pack("{sf sf sI}", "time_ns", cost_ns, "error_ns",
                   cost_ns * point->baseline_error_ns / point->baseline_ns, "visits",
                   (json_int_t)point->visits);
}

static json_t *estimate_json(bool known, const char *name, struct estimate estimate) {
  if (!known) return json_null();
  return json_pack("{sf sf sf}", name, estimate.value, "low", estimate.low, "high", estimate.high);
}

static json_t *point_change_json(const struct point_change *change) {
  bool both = is_on_both_sides(change), rate = changed_point(change)->kind == POINT_THROUGHPUT;
  json_t *object = point_json(changed_point(change));
  json_object_set_new(object, "metric", json_string(metric_label(change->metric)));
  json_object_set_new(object, "before", baseline_json(change, BEFORE));
  json_object_set_new(object, "after", baseline_json(change, AFTER));
  json_object_set_new(object, "change", estimate_json(both, "program_speedup", change->speedup));
  json_object_set_new(object, "throughput",
                      estimate_json(both && rate, "gain", change->throughput));
  json_object_set_new(object, "verdict",
                      both ? json_string(change_text(change->change)) : json_null());
  return object;
}

static json_t *function_json(const struct function_change *change) {
  json_t *object = place_json(change->function);
  json_object_del(object, "line");
  json_t *figures = json_pack("{sf sf sf so sf sf ss}", "before", change->costs[BEFORE], "after",
                              change->costs[AFTER], "difference", change->difference, "error",
                              change->error > 0 ? json_real(change->error) : json_null(),
                              "share_before", change->shares[BEFORE], "share_after",
                              change->shares[AFTER], "verdict", change_text(change->change));
  json_object_update(object, figures);
  json_decref(figures);
  return object;
}

static json_t *bottleneck_json(const struct bottleneck_change *change) {
  return json_pack("{sb so so so}", "moved", change->moved, "before",
                   gain_json(change->best[BEFORE]), "after", gain_json(change->best[AFTER]),
                   "former", gain_json(change->former));
}

static json_t *causes_json(const struct diff_view *view) {
  const struct causes *causes = &view->causes;
  if (!causes->all) return json_null();
  json_t *list = json_array(), *pools = json_array();
  for (guint i = 0; i < MIN(causes->all->len, view->limit); i++) {
    const struct cause *cause = AT(causes->all, cause, i);
    json_t *object =
        *cause->function
            ? json_pack("{ss ss sI}", "function", cause->function, "file", cause->file, "line",
                        (json_int_t)cause->line)
            : json_pack("{sI ss}", "count", (json_int_t)cause->function_count, "file", cause->file);
    json_object_set_new(object, "before", json_real(cause->costs_ns[BEFORE]));
    json_object_set_new(object, "after", json_real(cause->costs_ns[AFTER]));
    json_object_set_new(object, "predicted",
                        estimate_json(cause->is_predicted, "program_speedup", cause->predicted));
    json_array_append_new(*cause->function ? list : pools, object);
  }
  return json_pack(
      "{so so so so}", "faster",
      estimate_json(causes->is_predicted[BEFORE], "program_speedup", causes->predicted[BEFORE]),
      "slower",
      estimate_json(causes->is_predicted[AFTER], "program_speedup", causes->predicted[AFTER]),
      "functions", list, "together", pools);
}

json_t *diff_json(const struct diff_view *view) {
  static const char *const units[] = {
      [BASIS_VISIT] = "ns_per_visit", [BASIS_LAUNCH] = "ns_per_launch", [BASIS_SHARE] = "percent"};
  json_t *points = json_array(), *functions = json_array();
  for (guint i = 0; i < view->points->len; i++)
    json_array_append_new(points,
                          point_change_json(&g_array_index(view->points, struct point_change, i)));
  for (guint i = 0; i < MIN(view->functions->len, view->limit); i++)
    json_array_append_new(
        functions, function_json(&g_array_index(view->functions, struct function_change, i)));
  return json_pack("{so so so so sb ss so so so so}", "before", side_json(view, BEFORE), "after",
                   side_json(view, AFTER), "points", points, "point",
                   point_json(view->point ? changed_point(view->point) : NULL), "off_cpu",
                   view->off_cpu, "function_unit", units[view->scale.basis], "functions", functions,
                   "causes", causes_json(view), "bottleneck",
                   view->point ? bottleneck_json(&view->bottleneck) : json_null(), "warnings",
                   terminal_json_strings(view->warnings));
}
