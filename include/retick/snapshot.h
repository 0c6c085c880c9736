/** @file
 * A copy of a simulation's state in memory, for saving and restoring with no timeline.
 */
#ifndef RETICK_SNAPSHOT_H
#define RETICK_SNAPSHOT_H

#include <retick/sim.h>

RTK_BEGIN_

typedef struct rtk_snapshot rtk_snapshot;

/** Makes an empty snapshot. `allocator` may be NULL. */
RTK_API bool rtk_snapshot_create(const rtk_allocator *allocator, rtk_snapshot **snapshot, rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_snapshot_destroy(rtk_snapshot *snapshot);

/** Replaces the contents with the state, reusing the memory. If it fails, the contents are as they were. */
RTK_API bool rtk_snapshot_capture(rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error);
/** Puts the state back into the simulation that it came from, or one with the same regions. */
RTK_API bool rtk_snapshot_restore(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error);

RTK_END_
#endif
