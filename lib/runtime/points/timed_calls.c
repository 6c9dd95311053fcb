#include "runtime/points/timed_calls.h"

#include "runtime/delay/calls.h"
#include "runtime/flows/marks.h"
#include "runtime/flows/slots.h"
#include "runtime/process/loaded.h"

/* In all, a process waits this long for the places that calls return to. */
#define PATIENCE (200 * MILLISECOND)
#define NAP (200 * MICROSECOND)
enum { ASKED_SLOTS = 2 * STAGE_RETURNS };

struct timed_call timed_calls[TIMED_CALL_SLOTS];

static _Atomic uint64_t asked[ASKED_SLOTS], asked_nonce;
static _Atomic duration_ns waited_ns;

/* The slot that holds the key, or a free one for it, or NULL. */
static _Atomic uint64_t *asked_slot(uint64_t key) {
  if (UNLIKELY(LOAD(asked_nonce) != the_stage->settings.nonce)) {
    for (uint32_t i = 0; i < ASKED_SLOTS; i++) STORE(asked[i], 0);
    STORE(asked_nonce, the_stage->settings.nonce);
  }
  for (uint32_t i = 0; i < TIMED_CALL_WAYS; i++) {
    _Atomic uint64_t *slot = &asked[(key + i) % ASKED_SLOTS];
    if (!LOAD(*slot) || LOAD(*slot) == key) return slot;
  }
  return NULL;
}

static void wait_for_answer(uint32_t index) {
  while (atomic_load(&the_stage->sites.returns_answered) <= index && ADD(waited_ns, NAP) < PATIENCE)
    system_sleep(NAP);
}

/* False if the return will not be seen. */
static bool ask_for_return(struct thread *thread, uint32_t named, uintptr_t return_address) {
  struct stage_sites *shared = &the_stage->sites;
  uint64_t key = stage_mix(return_address ^ (uint64_t)named << 56) | 1;
  _Atomic uint64_t *slot = asked_slot(key);
  if (LIKELY(slot && LOAD(*slot) == key)) return true;
  code_address place = slot ? loaded_place(return_address) : 0;
  if (!place || LOAD(shared->returns_asked) >= STAGE_RETURNS) return false;
  uint32_t index = ADD(shared->returns_asked, 1);
  if (index >= STAGE_RETURNS) return false;
  shared->returns[index].named = named;
  atomic_store(&shared->returns[index].place, place);
  STORE(*slot, key);
  struct call call = {(const void *)return_address, CALL_WAIT};
  call_begin(thread, &call);
  wait_for_answer(index);
  call_end(thread, &call);
  call_pass(thread, call.site); /* which makes the patch */
  return true;
}

static struct timed_call *take_slot(uint64_t key) {
  struct timed_call *slot = timed_call_find(key);
  for (uint32_t way = 0; !slot && way < TIMED_CALL_WAYS; way++) {
    uint64_t none = 0;
    if (atomic_compare_exchange_strong(&timed_call_way(key, way)->key, &none, key))
      slot = timed_call_way(key, way);
  }
  if (slot) return slot;
  slot = timed_call_way(key, (uint32_t)(key >> 32) % TIMED_CALL_WAYS);
  atomic_store(&slot->key, key);
  return slot;
}

void timed_call_begin(uint32_t named, uintptr_t sp, uintptr_t return_address, const void *site) {
  struct stage_named_point *shared = &the_stage->sites.named[named];
  struct thread *thread = thread_if_free();
  struct mark now;
  if (!points_admit_thread(shared->thread)) return;
  /* Inside a wrapped call, the wrapper keeps the thread's time. */
  if (!thread || thread->call || !ask_for_return(thread, named, return_address) ||
      !mark_take(&now, site)) {
    ADD(shared->untimed, 1);
    return;
  }
  uint64_t token = flow_begin_at(&now, shared->name);
  uint64_t forgotten = atomic_exchange(&take_slot(timed_call_key(named, sp))->token, token);
  if (!forgotten || !slot_close(now.flows, forgotten)) return;
  slot_release(now.flows, forgotten);
  ADD(shared->untimed, 1);
}

void timed_call_end(uint32_t named, uintptr_t sp, const void *site) {
  uint64_t key = timed_call_key(named, sp);
  struct timed_call *slot = timed_call_find(key);
  struct mark now;
  if (!slot || !mark_take(&now, site)) return;
  uint64_t token = atomic_exchange(&slot->token, 0);
  atomic_compare_exchange_strong(&slot->key, &key, 0);
  flow_end_at(&now, token);
}
