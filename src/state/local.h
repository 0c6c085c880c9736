/* Local state: regions that hold addresses, so that they mean nothing in another process. They are
 * checkpointed, and the rest of the state may depend on them, but they are never hashed, written or sent.
 *
 * A heap is the one kind of it, and begins with this struct. The layers below and beside it know no more of a
 * heap than this, so a program that makes none links none. */
#ifndef RETICK_SRC_LOCAL_H
#define RETICK_SRC_LOCAL_H

#include <retick/sim.h>

#include "base/support.h"

struct rtk_loading;
struct rtk_snapshot;

typedef struct {
    uint64_t identity;     /* not 0, nor that of an earlier heap at the same address */
    uint32_t region_count; /* they follow the simulation's own */
    bool is_in_world;      /* which decides itself when the heap may change, with `call` */
    bool keeps_past;       /* it has no serialiser, and so is packed as the steps that made it */

    rtk_region (*region)(rtk_heap *heap, uint32_t index);
    bool (*resize)(rtk_heap *heap, uint32_t index, size_t size, rtk_error *error);

    /* Heaps that share globals take turns with them. A step does this too, and so does asking for their
     * region. */
    void (*claim_globals)(rtk_heap *heap);

    /* Before set-up that may run more than once. Each later call puts the heap back as the first found it. */
    bool (*begin_set_up)(rtk_heap *heap, rtk_error *error);
    /* Fails with the first mistake of the set-up. Once that is over, it does nothing. */
    bool (*end_set_up)(rtk_heap *heap, const rtk_sim *sim, rtk_error *error);

    /* Before a tick, which has no event, or an event. Fails if the heap has changed since the last. */
    bool (*begin_step)(rtk_heap *heap, const rtk_sim *sim, const rtk_event *event, const rtk_step *step);
    /* Runs a function that may change the heap, and fails with its first mistake. It may be cut short. */
    bool (*call)(rtk_heap *heap, void (*function)(void *argument), void *argument, rtk_error *error);

    /* Fails with a mistake that was made outside any `call`, such as a block that was allocated and kept. */
    bool (*check_untouched)(rtk_heap *heap, rtk_error *error);
    /* The bytes in its blocks, and the most that it can grow to. */
    void (*measure)(const rtk_heap *heap, size_t *used, size_t *reserve);

    /* After a step that has succeeded. It may yet fail it. */
    void (*end_step)(rtk_heap *heap, const rtk_sim *sim, const rtk_event *event, const rtk_step *step);
    /* As the state is left with no timeline, so that a direct change from then on is noticed. */
    void (*seal)(rtk_heap *heap, const rtk_sim *sim);

    /* For packed_local.h. */
    bool (*pack)(const rtk_sim *sim, int64_t tick, struct rtk_snapshot *state, rtk_error *error);
    bool (*begin_unpacking)(struct rtk_loading *loading, rtk_error *error);
    bool (*unpack_step)(struct rtk_loading *loading, rtk_error *error);

    /* Around copying its regions' bytes in or out, which AddressSanitizer would otherwise report. */
    void (*expose)(rtk_heap *heap);
    void (*cover)(rtk_heap *heap);

    void (*destroy)(rtk_heap *heap);
} rtk_local;

static inline rtk_local *rtk_local_of(rtk_heap *heap) { return (rtk_local *)(void *)heap; }

static inline uint64_t rtk_sim_heap_identity(const rtk_sim *sim) {
    return sim->heap ? rtk_local_of(sim->heap)->identity : 0;
}

/* For copying or replacing only the rest of the state, which may be far smaller. It must not be run. */
static inline rtk_sim rtk_sim_without_heap(const rtk_sim *sim) {
    rtk_sim rest = *sim;
    rest.heap = NULL;
    return rest;
}

static inline void rtk_sim_expose_heap(const rtk_sim *sim) {
    if (sim->heap) rtk_local_of(sim->heap)->expose(sim->heap);
}
static inline void rtk_sim_cover_heap(const rtk_sim *sim) {
    if (sim->heap) rtk_local_of(sim->heap)->cover(sim->heap);
}

static inline bool rtk_sim_begin_set_up(const rtk_sim *sim, rtk_error *error) {
    return !sim->heap || rtk_local_of(sim->heap)->begin_set_up(sim->heap, error);
}
static inline bool rtk_sim_end_set_up(const rtk_sim *sim, rtk_error *error) {
    return !sim->heap || rtk_local_of(sim->heap)->end_set_up(sim->heap, sim, error);
}
static inline void rtk_sim_seal(const rtk_sim *sim) {
    if (sim->heap) rtk_local_of(sim->heap)->seal(sim->heap, sim);
}

#endif
