#include "runtime/points/sites.h"

#include "runtime/base/sandbox.h"
#include "runtime/base/stage_change.h"
#include "runtime/patch/code_memory.h"
#include "runtime/process/loaded.h"
#include "runtime/unwind/module.h"

#include <string.h>

static struct site {
  struct patch_use use;
  struct patch *patch;        /* NULL if it has none */
  struct caller_range *range; /* for a SITE_CALLER */
  _Atomic uint16_t *semaphore;
  uintptr_t address; /* 0 while it is not followed */
  _Atomic uintptr_t unpatched;
} sites[STAGE_SITES];
static _Atomic uint32_t site_count, generation;

static stub_callee *(*prepare_callee)(void);

/* The process in which a thread is patching: after a fork, another one. */
static _Atomic int32_t patcher;
static _Atomic int32_t unloads_under_way;
static atomic_bool unloaded, stage_is_new;

void sites_init(stub_callee *(*prepare)(void)) { prepare_callee = prepare; }

static bool take_turn(void) {
  int32_t holder = LOAD(patcher);
  if (holder == the_pid || !atomic_compare_exchange_strong(&patcher, &holder, the_pid))
    return false;
  if (atomic_load(&unloads_under_way) <= 0) return true;
  atomic_store(&patcher, 0);
  return false;
}

/* Places that may end the heap's growth are tried only once all others have failed. */
static enum patch_refusal patch_site(struct site *site, const struct site_plan *plan,
                                     bool starting) {
  if (!sandbox_is_known()) return PATCH_FORBIDDEN;
  struct patch_moment moment = {code_is_alone(), starting, false, prepare_callee()};
  enum patch_refusal refusal = PATCH_IMMOVABLE;
  for (uint32_t i = 0; i < 2 * plan->detour_count; i++) {
    const struct stage_detour *detour = &plan->detours[i % plan->detour_count];
    struct patch *patch = NULL;
    moment.may_limit_heap = i >= plan->detour_count;
    enum patch_refusal outcome =
        patches_apply(site->address + detour->offset, detour, &moment, &patch);
    if (outcome == PATCH_DONE) {
      site->patch = patch;
      site->use.next = patch->uses;
      patch->uses = &site->use;
      return PATCH_DONE;
    }
    if (outcome > refusal) refusal = outcome;
  }
  return refusal;
}

static void add_caller(struct site *site, const struct site_plan *plan) {
  uint32_t count = LOAD(caller_range_count);
  if (!site->range && count < STAGE_CALLER_SITES) {
    site->range = &caller_ranges[count];
    *site->range = (struct caller_range){0, (uint32_t)plan->caller_bytes, plan->named};
    atomic_store(&caller_range_count, count + 1);
  }
  if (site->range) STORE(site->range->low, site->address);
}

static void follow(struct site *site, struct stage_site *shared, bool starting) {
  struct site_plan plan;
  struct module module;
  memcpy(&plan, &shared->plan, sizeof plan);
  uintptr_t address = loaded_address(plan.place);
  /* The loader lists a library before it has finished with it. */
  if (stage_checksum(&plan, sizeof plan) != shared->checksum || !module_find(address, &module))
    return;
  site->address = address;
  if (!named_adopt(plan.named)) return;
  if (plan.kind == SITE_CALLER) {
    add_caller(site, &plan);
    return;
  }
  site->use.named = (uint16_t)plan.named;
  site->use.caller = plan.caller;
  site->use.kind = (uint8_t)plan.kind;
  if (plan.semaphore) {
    site->semaphore = (_Atomic uint16_t *)(address + (uintptr_t)plan.semaphore);
    ADD(*site->semaphore, 1);
  }
  enum patch_refusal refusal = patch_site(site, &plan, starting);
  if (!refusal) ADD(shared->patchings, 1);
  if (refusal && plan.detour_count) STORE(shared->patch_refusal, refusal);
  if (refusal && plan.kind == SITE_VISIT && plan.caller.base == RETURN_UNCHECKED)
    STORE(site->unpatched, address);
  atomic_fetch_add(&generation, 1);
}

/* A thread that is following the list may still come to it, so `next` stays. */
static void drop(struct site *site, bool still_loaded) {
  for (struct patch_use *_Atomic *link = site->patch ? &site->patch->uses : NULL; link && *link;
       link = &(*link)->next)
    if (*link == &site->use) {
      *link = site->use.next;
      break;
    }
  if (site->semaphore && still_loaded && LOAD(*site->semaphore)) ADD(*site->semaphore, -1);
  if (site->range) STORE(site->range->low, 0);
  site->patch = NULL;
  site->semaphore = NULL;
  site->address = 0;
  STORE(site->unpatched, 0);
  atomic_fetch_add(&generation, 1);
}

static bool is_still_loaded(const struct site *site) {
  struct module module, holder;
  if (site->patch) return site->patch->applied;
  return module_find(site->address, &module) &&
         (!site->semaphore ||
          (module_find((uintptr_t)site->semaphore, &holder) && holder.low == module.low));
}

static void drop_all(void) {
  patches_check();
  for (uint32_t i = 0; i < site_count; i++) {
    if (sites[i].address) drop(&sites[i], is_still_loaded(&sites[i]));
    sites[i].range = NULL;
  }
  if (site_count && sandbox_is_known()) patches_remove_unused();
  site_count = 0;
  named_forget();
}

/* Returns whether it was dropped. */
static bool update_site(struct site *site, struct stage_site *entry, bool starting) {
  uintptr_t address = entry->plan.kind == SITE_WATCH ? 0 : loaded_address(entry->plan.place);
  bool wanted = atomic_load(&entry->wanted);
  bool loaded = site->address && site->address == address && is_still_loaded(site);
  bool drops = site->address && !(wanted && loaded);
  if (drops) drop(site, loaded);
  if (wanted && address && !site->address) follow(site, entry, starting);
  return drops;
}

void sites_update(bool starting) {
  struct stage_sites *shared = &the_stage->sites;
  if (!prepare_callee || !take_turn()) return;
  if (atomic_exchange(&stage_is_new, false)) drop_all();
  if (atomic_exchange(&unloaded, false)) loaded_scan();
  patches_check();
  uint32_t count = atomic_load(&shared->count);
  bool dropped = false;
  if (count > site_count) site_count = count < STAGE_SITES ? count : STAGE_SITES;
  for (uint32_t i = 0; i < site_count; i++)
    dropped |= update_site(&sites[i], &shared->entries[i], starting);
  if (dropped && sandbox_is_known()) patches_remove_unused();
  atomic_store(&patcher, 0);
}

bool sites_forget(void) {
  if (!take_turn()) return false;
  drop_all();
  atomic_store(&patcher, 0);
  return true;
}

static void nap(void) { system_sleep(100 * MICROSECOND); }

/* This very thread may be the one that is unloading, so the wait has a limit. */
static void leave_last_stage(void) {
  enum { MOST_NAPS = 200 };
  for (int i = 0; i < MOST_NAPS; i++, nap())
    if (sites_forget()) return;
  atomic_store(&stage_is_new, true);
}
ON_STAGE_CHANGE(leave_last_stage);

bool sites_are_in_use(void) { return LOAD(site_count); }

uint32_t sites_generation(void) { return atomic_load(&generation); }

uintptr_t sites_unpatched(uint32_t index) { return LOAD(sites[index].unpatched); }

void sites_before_unload(void) {
  atomic_fetch_add(&unloads_under_way, 1);
  while (the_pid && atomic_load(&patcher) == the_pid) nap();
}

void sites_after_unload(void) {
  atomic_store(&unloaded, true);
  atomic_fetch_sub(&unloads_under_way, 1);
  atomic_fetch_add(&generation, 1);
}
