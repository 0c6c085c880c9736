/* A simulation's state as a list of regions, whichever way it was described. */
#ifndef RETICK_SRC_REGIONS_H
#define RETICK_SRC_REGIONS_H

#include <retick/sim.h>

#include "base/support.h"

bool rtk_sim_check(const rtk_sim *sim, rtk_error *error);
/* The table of an event's payload; NULL if the simulation lists none by that number. */
static inline const rtk_type *rtk_sim_event_type(const rtk_sim *sim, uint32_t number) {
    return number < sim->event_type_count ? sim->event_types[number] : NULL;
}
bool rtk_sim_check_event(const rtk_sim *sim, const rtk_event *event, rtk_error *error);

static inline uint32_t rtk_sim_region_count(const rtk_sim *sim) {
    return sim->region ? sim->region_count : 1;
}
rtk_region rtk_sim_region(const rtk_sim *sim, uint32_t index);
bool rtk_sim_resize(const rtk_sim *sim, uint32_t index, size_t size, rtk_error *error);

/* With no event, runs a tick. Either runs in the floating-point mode of rules. */
void rtk_sim_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step);

/* A hook may compute state that rules go on from, so it runs in their floating-point mode. NULL succeeds. */
bool rtk_sim_run_hook(const rtk_sim *sim, bool (*hook)(void *state, rtk_error *error), rtk_error *error);
static inline bool rtk_sim_before_capture(const rtk_sim *sim, rtk_error *error) {
    return rtk_sim_run_hook(sim, sim->before_capture, error);
}
static inline void rtk_sim_before_restore(const rtk_sim *sim) {
    if (sim->before_restore) sim->before_restore(sim->state);
}
static inline bool rtk_sim_after_restore(const rtk_sim *sim, rtk_error *error) {
    return rtk_sim_run_hook(sim, sim->after_restore, error);
}

/* The bytes of the regions that are not constant. */
size_t rtk_sim_size(const rtk_sim *sim);

/* Names a byte for a report: "Ball#3.position.x" if its row has an entity, else "Ball[3].position.x", or
 * "offset 12 of state" where there is no table. */
void rtk_region_name_place(const rtk_region *region, rtk_entity entity, size_t offset, char *text,
                           size_t text_size);

/* The table of a list of handles, such as a kind's living entities or its free slots. */
extern const rtk_type rtk_handle_type;
bool rtk_region_is_bookkeeping(const rtk_region *region);

uint64_t rtk_hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t rtk_hash_name(const char *name);

/* An empty region hashes to 0 and the state's hash is the sum, so neither the order of regions nor
 * an unused one changes it. */
uint64_t rtk_region_hash(const rtk_region *region);

/* What hashing a free list leaves for the next time. Only the top of a stack changes, so the next hash goes
 * on from the last waypoint below the change. */
typedef struct {
    RTK_ARRAY(rtk_entity) words; /* the list as it was */
    rtk_bytes waypoints;         /* the hash function's state at regular distances along it */
} rtk_hash_memo;

/* As rtk_region_hash(). `memo` starts zeroed, and may be NULL. */
uint64_t rtk_free_list_hash(const rtk_region *region, rtk_hash_memo *memo, const rtk_allocator *allocator);
void rtk_hash_memo_free(rtk_hash_memo *memo, const rtk_allocator *allocator);

/* A state up to this size is cheap enough to hash at every tick. */
enum { RTK_CHEAP_STATE = 256 << 10 };

/* Where peers must agree on which ticks to hash: at least every 16th. */
static inline bool rtk_hash_is_due(size_t state_size, int64_t tick) {
    int64_t every = 1;
    while (every < 16 && state_size > (size_t)every * RTK_CHEAP_STATE) every *= 2;
    return tick % every == 0;
}

/* The sum over the regions that are constant, or over those that are not. */
uint64_t rtk_sim_hash_regions(const rtk_sim *sim, bool constant);

#endif
