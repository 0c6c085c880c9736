/* What a parent does for a child that it has spawned, and that has no handle yet: filling in its parts, and
 * asking for links to it. Until it is born, a child is known by its place in the task's queue of spawns. */
#ifndef RETICK_SRC_WORLD_BIRTHS_H
#define RETICK_SRC_WORLD_BIRTHS_H

#include "world/world.h"

/* Once all spawns of the phase are applied: carries out what a channel's queues have for the newborn. */
void rtk_births_finish(rtk_world *world, const rtk_channel *channel);

#endif
