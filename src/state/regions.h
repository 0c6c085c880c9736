/* A simulation's state as a list of regions, whichever way it was described, and the hooks that run around
 * reading and overwriting them. */
#ifndef RETICK_SRC_REGIONS_H
#define RETICK_SRC_REGIONS_H

#include <retick/sim.h>

#include "state/local.h"

static inline uint32_t rtk_sim_own_region_count(const rtk_sim *sim) {
    return sim->region ? sim->region_count : sim->size != 0;
}
/* Its own, and then those of its heap. */
static inline uint32_t rtk_sim_region_count(const rtk_sim *sim) {
    return rtk_sim_own_region_count(sim) + (sim->heap ? rtk_local_of(sim->heap)->region_count : 0);
}
rtk_region rtk_sim_region(const rtk_sim *sim, uint32_t index);
/* Fails if the simulation cannot give the region that size. */
bool rtk_sim_resize(const rtk_sim *sim, uint32_t index, size_t size, rtk_error *error);

/* A hook may compute state that rules go on from, so it runs in their floating-point mode. NULL succeeds. */
bool rtk_sim_run_hook(const rtk_sim *sim, bool (*hook)(void *state, rtk_error *error), rtk_error *error);
static inline bool rtk_sim_before_capture(const rtk_sim *sim, rtk_error *error) {
    return rtk_sim_run_hook(sim, sim->before_capture, error);
}

/* Between these two the state may be anything, but no step is shown, and it ends as it began. So a world can
 * keep its previous tick, which a restore would drop. They may be nested. */
static inline void rtk_sim_begin_detour(const rtk_sim *sim) {
    if (sim->detour_) sim->detour_(sim->state, true);
}
static inline void rtk_sim_end_detour(const rtk_sim *sim) {
    if (sim->detour_) sim->detour_(sim->state, false);
}
static inline void rtk_sim_before_restore(const rtk_sim *sim) {
    rtk_sim_end_set_up(sim, NULL);
    if (sim->before_restore) sim->before_restore(sim->state);
    rtk_sim_expose_heap(sim);
}
static inline bool rtk_sim_after_restore(const rtk_sim *sim, rtk_error *error) {
    rtk_sim_cover_heap(sim);
    return rtk_sim_run_hook(sim, sim->after_restore, error);
}

/* The bytes of the regions that are not constant. */
size_t rtk_sim_size(const rtk_sim *sim);

/* Whether files and peers get the region's bytes. */
static inline bool rtk_region_is_shared(const rtk_region *region) {
    return !region->constant && !region->cosmetic && !region->local_;
}
/* The bytes of those regions, on which peers agree. */
size_t rtk_sim_shared_size(const rtk_sim *sim);

/* Whether it is a list of handles, which a world keeps for itself. */
bool rtk_region_is_bookkeeping(const rtk_region *region);
/* Whether a list of the state for people has that region: all do but bookkeeping and local state. */
bool rtk_sim_lists_region(const rtk_sim *sim, uint32_t index);

#endif
