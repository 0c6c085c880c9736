/* One tick of a world. */
#ifndef RETICK_SRC_WORLD_TICK_H
#define RETICK_SRC_WORLD_TICK_H

#include "world/world.h"

/* Runs every phase for the tick in the world's header. Fails into `step->error`, naming the tick and the
 * phase. */
bool rtk_world_advance(rtk_world *world, const rtk_step *step);

#endif
