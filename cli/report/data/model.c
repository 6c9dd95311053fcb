#include "report/data/model.h"

#include "common/numbering.h"

enum { ERRORS_BYTES = DRAWS * 4 / 3 + 20 };

struct context_classes context_classes_of(const struct tests *tests, const GPtrArray *models) {
  const GArray *contexts = tests->contexts->all;
  struct context_classes classes = {g_new(uint32_t, contexts->len + 1),
                                    g_array_new(FALSE, FALSE, sizeof(uint32_t))};
  g_autoptr(GHashTable) alike = pairs_new();
  for (guint i = 0; i < contexts->len; i++) {
    const struct context *context = AT(contexts, context, i);
    classes.of_context[i] =
        pairs_number(alike, tests->cell_of[i] + 1, 2 * context->kind + context->asleep,
                     g_hash_table_size(alike));
  }
  /* Each model cuts the classes further, which also numbers them from 0. */
  for (guint m = 0; m < 2 * models->len || !m; m++) {
    const struct model *model = models->len ? models->pdata[m / 2] : NULL;
    if (model && m && !model->limits->len) continue;
    g_autoptr(GHashTable) known = pairs_new();
    g_array_set_size(classes.examples, 0);
    for (uint32_t i = 0; i < contexts->len; i++) {
      uint32_t mark = !model ? 0 : m % 2 ? model_is_slack(model, i) : model->limits_of[i];
      classes.of_context[i] =
          pairs_number(known, classes.of_context[i] + 1, mark, classes.examples->len);
      if (classes.of_context[i] == classes.examples->len) g_array_append_val(classes.examples, i);
    }
  }
  /* An example must have time, to show what a nanosecond of its class weighs. */
  for (uint32_t i = 0; i < contexts->len; i++) {
    uint32_t *example = &INDEX_AT(classes.examples, classes.of_context[i]);
    const struct context *best = AT(contexts, context, *example), *other = AT(contexts, context, i);
    if (other->measured_ns > best->measured_ns || (best->time_ns <= 0 && other->time_ns > 0))
      *example = i;
  }
  return classes;
}

void context_classes_finish(struct context_classes *classes) {
  g_free(classes->of_context);
  g_array_unref(classes->examples);
}

static json_t *finite_json(double number) { return json_real(isfinite(number) ? number : 0); }

/* The value, then the errors as a unit and a signed byte for each draw. */
static json_t *uncertain_json(const struct uncertain *number, bool with_errors) {
  float largest = 0;
  for (int draw = 0; draw < DRAWS; draw++) largest = fmaxf(largest, fabsf(number->errors[draw]));
  if (!with_errors || !isnormal(largest)) return json_pack("[o]", finite_json(number->value));
  int8_t steps[DRAWS];
  for (int draw = 0; draw < DRAWS; draw++)
    steps[draw] = (int8_t)lroundf(number->errors[draw] / largest * INT8_MAX);
  g_autofree char *text = g_base64_encode((const guchar *)steps, sizeof steps);
  return json_pack("[oos]", finite_json(number->value), finite_json((double)largest / INT8_MAX),
                   text);
}

static json_t *limit_json(const struct model *model, guint index, const GArray *examples,
                          bool with_errors) {
  const struct limit *limit = AT(model->limits, limit, index);
  json_t *bends = json_array();
  g_autoptr(GString) roles = g_string_new(NULL);
  for (guint i = 0; i < limit->bends->len; i++) {
    const struct bend *bend = AT(limit->bends, bend, i);
    json_array_append_new(bends, json_pack("[oo]", uncertain_json(&bend->straight, with_errors),
                                           uncertain_json(&bend->gained, with_errors)));
  }
  for (guint i = 0; i < examples->len; i++) {
    uint32_t context = INDEX_AT(examples, i);
    g_string_append(roles, model->limits_of[context] >> index & 1 ? "w"
                           : model_is_slack(model, context)       ? "s"
                                                                  : "-");
  }
  return json_pack("{so so ss so}", "bends", bends, "onward",
                   uncertain_json(&limit->onward, with_errors), "roles", roles->str, "relief",
                   finite_json(limit->slack_weight > 0 ? limit->relief / limit->slack_weight : 0));
}

/* The share of the point's cost that is a nanosecond of each class. */
static json_t *weights_json(const struct model *model, const GArray *examples) {
  json_t *weights = json_array();
  for (guint i = 0; i < examples->len && !model->windows.imported; i++) {
    const struct context *context = AT(model->tests->contexts->all, context, INDEX_AT(examples, i));
    double time_ns =
        model->windows.is_work && context->sample ? context->time_ns : context->measured_ns;
    json_array_append_new(weights,
                          finite_json(model_weight(model, INDEX_AT(examples, i)) / time_ns));
  }
  return weights;
}

json_t *page_model(const struct point_prediction *point, const struct context_classes *classes,
                   int64_t *room_bytes) {
  const struct model *model = point->model;
  if (!point->lines->len) return json_null();
  int64_t bytes = (int64_t)ERRORS_BYTES * (classes->examples->len + 2 * model->limits->len);
  bool with_errors = bytes <= *room_bytes;
  *room_bytes -= with_errors * bytes;
  json_t *criticalities = json_array(), *limits = json_array();
  for (guint i = 0; i < classes->examples->len; i++) {
    uint32_t cell = model->tests->cell_of[INDEX_AT(classes->examples, i)];
    json_array_append_new(criticalities, model->known[cell]
                                             ? uncertain_json(&model->cells[cell], with_errors)
                                             : json_integer(0));
  }
  for (guint i = 0; i < model->limits->len; i++)
    json_array_append_new(limits, limit_json(model, i, classes->examples, with_errors));
  const struct windows *windows = &model->windows;
  bool unchecked = (windows->slows || !windows->grouped) && !windows->imported;
  return json_pack("{so so so sb sb sb sb sb so}", "criticalities", criticalities, "limits", limits,
                   "weights", weights_json(model, classes->examples), "is_work", windows->is_work,
                   "grouped", windows->grouped, "imported", windows->imported, "is_throughput",
                   model->is_throughput, "has_errors", with_errors, "sure_up_to",
                   finite_json(unchecked ? 100 * GENTLE_REACH : 100));
}
