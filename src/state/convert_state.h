/* Carrying a whole state from one build's regions and field tables to another's, by name. */
#ifndef RETICK_SRC_CONVERT_STATE_H
#define RETICK_SRC_CONVERT_STATE_H

#include "state/losses.h"
#include "state/snapshot.h"

/* What a file has for a region of the simulation, under its name or a former one. NULL if nothing. */
const rtk_region *rtk_saved_region(const rtk_sim *sim, uint32_t index, const rtk_snapshot *saved);
/* What `state` has for the region of `other` at `index`. Either may be the one that knows of a rename. It may
 * be cosmetic, but is never constant or local. NULL if there is none. */
const rtk_region *rtk_region_counterpart(const rtk_snapshot *state, const rtk_snapshot *other, size_t index);

/* Makes `result` the state `from`, in the regions and tables of `shape`, as rtk_convert_to_compare() does.
 * What `from` lacks is taken from `shape`: for entities only if `same_entities` and their number agrees, and
 * otherwise it is zero. Cosmetic regions come out empty. */
bool rtk_snapshot_convert(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_error *error);

/* Restores a state from outside, which has the simulation's shape. */
bool rtk_snapshot_install(rtk_snapshot *state, const rtk_sim *sim, rtk_error *error);

/* Converts and installs. If that fails, the simulation is as it was. `losses`, unless it is NULL, gets each
 * value that could not be carried. A heap is left alone: see packed_local.h. */
bool rtk_sim_load(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities, rtk_losses *losses,
                  rtk_error *error);

#endif
