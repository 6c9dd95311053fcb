#include "conductor/points/named_point.h"

#include "conductor/messages/notes.h"
#include "conductor/patch/detours.h"
#include "conductor/points/callers.h"
#include "conductor/points/probes.h"

void site_batch_init(struct site_batch *batch, struct debuginfo *info, uint32_t module_index,
                     struct run *run) {
  *batch = (struct site_batch){info, module_index + 1, run,
                               g_array_new(FALSE, FALSE, sizeof(struct detour_request)),
                               g_ptr_array_new()};
}

static struct site_plan *add_site(struct site_batch *batch, struct named_point *point,
                                  enum site_kind kind, uint64_t address) {
  struct site_plan *plan = g_new0(struct site_plan, 1);
  plan->kind = kind;
  plan->named = point->index;
  plan->place = code_address_make(batch->module_number, address);
  struct detour_request request = {address, kind != SITE_VISIT || point->spec.caller,
                                   kind == SITE_RETURN, plan};
  g_array_append_val(batch->requests, request);
  g_ptr_array_add(batch->points, point);
  return plan;
}

static void add_copy(struct site_batch *batch, struct named_point *point, uint64_t address,
                     uint64_t semaphore) {
  bool timed = point->spec.form == FORM_LATENCY;
  struct return_rule caller = {0};
  enum caller_check check =
      point->spec.caller ? callers_check_site(batch->info, address, point->spec.caller, &caller)
                         : CALLER_IS_IT;
  if (check == CALLER_IS_OTHER) return;
  if (check == CALLER_UNKNOWABLE) {
    note_add(batch->run, "point-undercounted",
             "The unwind tables do not say where \"%s\" is called from, so some visits are left "
             "out. Name a function's entry, or leave out @caller=.",
             point->name);
  } else if (timed && !detours_is_entry(batch->info, address)) {
    note_add(batch->run, "point-inlined",
             "Some calls of \"%s\" are inlined, have no return, and are not timed. Name a function "
             "that is not inlined, or use CAUSAL_BEGIN and CAUSAL_END.",
             point->spec.subject);
  } else {
    struct site_plan *plan = add_site(batch, point, timed ? SITE_BEGIN : SITE_VISIT, address);
    plan->caller = caller;
    plan->semaphore = semaphore ? (int64_t)(semaphore - address) : 0;
  }
}

static bool add_probes(struct site_batch *batch, struct named_point *point) {
  g_autoptr(GArray) probes = probes_list(batch->info);
  bool found = false;
  for (guint i = 0; i < probes->len; i++) {
    const struct probe *probe = &g_array_index(probes, struct probe, i);
    if (!probe_is_named(probe, point->spec.subject)) continue;
    add_copy(batch, point, probe->address, probe->semaphore);
    found = true;
  }
  return found;
}

bool site_batch_add_point(struct site_batch *batch, struct named_point *point) {
  if (point->spec.form == FORM_PROBE) return add_probes(batch, point);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  uint32_t nearest = 0;
  bool found = false;
  if (point->line.file) {
    if (debuginfo_find_line(batch->info, point->line.file, point->line.line, entries, &nearest) ==
        LINE_HAS_NO_CODE)
      point->nearest_line = nearest;
  } else if (debuginfo_find_function(batch->info, point->spec.subject, entries)) {
    g_autofree char *caveat = debuginfo_explain_entries(batch->info, point->spec.subject, entries);
    if (caveat)
      note_add(batch->run, entries->len ? "point-inexact" : "no-point-entry", "%s", caveat);
    found = true;
  }
  for (guint i = 0; i < entries->len; i++)
    add_copy(batch, point, g_array_index(entries, uint64_t, i), 0);
  return found || entries->len;
}

void site_batch_add_caller(struct site_batch *batch, struct named_point *point) {
  g_autoptr(GArray) ranges = callers_find_code(batch->info, point->spec.caller);
  for (guint i = 0; i < ranges->len; i++) {
    const struct code_range *range = &g_array_index(ranges, struct code_range, i);
    add_site(batch, point, SITE_CALLER, range->address)->caller_bytes = range->bytes;
    point->found_caller = true;
  }
}

void site_batch_add_return(struct site_batch *batch, struct named_point *point, uint64_t address) {
  add_site(batch, point, SITE_RETURN, address);
}

static void publish(struct site_batch *batch, struct named_point *point,
                    const struct detour_request *request, struct sites *sites) {
  bool full = request->plan->kind == SITE_CALLER && sites->caller_count++ >= STAGE_CALLER_SITES;
  uint32_t index = full ? NO_INDEX : sites_add(sites, request->plan);
  if (index == NO_INDEX) {
    note_add(batch->run, "point-undercounted",
             "Some visits to \"%s\" cannot be counted, since a run has room for %d places in code, "
             "%d of them callers. Name functions that have fewer inlined copies.",
             point->name, STAGE_SITES, STAGE_CALLER_SITES);
    return;
  }
  g_array_append_val(point->sites, index);
  if (request->refusal) STORE(sites->shared->entries[index].patch_refusal, request->refusal);
  if (request->loops && !point->line.file)
    note_add(batch->run, "point-in-loop",
             "\"%s\" jumps back to its first instruction, so each turn of that loop counts as a "
             "call. Name the line that calls it, as FILE:LINE.",
             point->spec.subject);
}

void site_batch_finish(struct site_batch *batch, struct sites *sites) {
  g_autoptr(GArray) patched = g_array_new(FALSE, FALSE, sizeof(struct detour_request));
  struct detour_request *all = (struct detour_request *)(void *)batch->requests->data;
  for (guint i = 0; i < batch->requests->len; i++)
    if (all[i].plan->kind != SITE_CALLER) g_array_append_val(patched, all[i]);
  if (sites) detours_plan(batch->info, patched);
  for (guint i = 0, next = 0; i < batch->requests->len; i++) {
    if (all[i].plan->kind != SITE_CALLER)
      all[i] = g_array_index(patched, struct detour_request, next++);
    if (sites) publish(batch, batch->points->pdata[i], &all[i], sites);
    g_free(all[i].plan);
  }
  g_array_unref(batch->requests);
  g_ptr_array_unref(batch->points);
}

duration_ns named_point_visit_ns(const struct named_point *point, const struct sites *sites) {
  enum { COUNTED_NS = 5, TIMED_NS = 300 };
  if (sites_tally(sites, point->sites).hits) return sites->breakpoints->cost.hit_ns;
  return point->spec.form == FORM_LATENCY ? TIMED_NS : COUNTED_NS;
}
