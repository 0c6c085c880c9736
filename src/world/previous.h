/* A kind's rows as they were a tick ago, for drawing between ticks. They are no part of the state. */
#ifndef RETICK_SRC_WORLD_PREVIOUS_H
#define RETICK_SRC_WORLD_PREVIOUS_H

#include "world/world.h"

/* As a tick begins. Only a tick that is `shown` makes the copy; any other drops it. */
bool rtk_previous_capture(const rtk_world *world, rtk_kind *kind, bool shown, rtk_error *error);

/* For the kind's last row, which has just been spawned directly. */
void rtk_previous_note_newcomer(const rtk_world *world, rtk_kind *kind);

/* An entity that was spawned directly has no past but what its spawner wrote. This copies that, for such
 * entities from `first_row` on. */
void rtk_previous_fill_newcomers(const rtk_kind *kind, size_t first_row);

/* As a tick ends: takes away the past of the entities that have jumped. */
void rtk_previous_apply_teleports(const rtk_kind *kind);

/* The simulation's `detour_`. Nothing writes to a copy that was dropped, so it can be taken up again. */
void rtk_previous_note_detour(void *state, bool begins);

#endif
