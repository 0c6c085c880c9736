/* A state that is one struct counts as one region. */
#include "state/regions.h"

#include "base/float_mode.h"
#include "state/tables.h"

rtk_region rtk_sim_region(const rtk_sim *sim, uint32_t index) {
    const uint32_t own = rtk_sim_own_region_count(sim);
    if (index >= own) return rtk_local_of(sim->heap)->region(sim->heap, index - own);
    if (sim->region) return sim->region(sim->state, index);
    return (rtk_region){.name = sim->type ? sim->type->name : "state",
                        .data = sim->state,
                        .size = sim->size,
                        .type = sim->type};
}

bool rtk_sim_resize(const rtk_sim *sim, uint32_t index, size_t size, rtk_error *error) {
    const rtk_region region = rtk_sim_region(sim, index);
    if (region.size == size) return true;

    const uint32_t own = rtk_sim_own_region_count(sim);
    if (index >= own) return rtk_local_of(sim->heap)->resize(sim->heap, index - own, size, error);
    if (sim->resize && !sim->resize(sim->state, index, size, error)) return false;
    return rtk_sim_region(sim, index).size == size ||
           rtk_fail(error, RTK_ERROR_DATA, "the region %s has %zu bytes and cannot take %zu", region.name,
                    region.size, size);
}

bool rtk_sim_run_hook(const rtk_sim *sim, bool (*hook)(void *state, rtk_error *error), rtk_error *error) {
    if (!hook) return true;
    const rtk_float_mode callers = rtk_float_mode_enter();
    const bool succeeded = hook(sim->state, error);
    rtk_float_mode_restore(callers);
    return succeeded;
}

static size_t sum_sizes(const rtk_sim *sim, bool only_shared) {
    size_t size = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (only_shared ? rtk_region_is_shared(&region) : !region.constant) size += region.size;
    }
    return size;
}

size_t rtk_sim_size(const rtk_sim *sim) { return sum_sizes(sim, false); }
size_t rtk_sim_shared_size(const rtk_sim *sim) { return sum_sizes(sim, true); }

bool rtk_region_is_bookkeeping(const rtk_region *region) {
    return region->type && strcmp(region->type->name, rtk_handle_type.name) == 0;
}

bool rtk_sim_lists_region(const rtk_sim *sim, uint32_t index) {
    const rtk_region region = rtk_sim_region(sim, index);
    return !region.local_ && !rtk_region_is_bookkeeping(&region);
}
