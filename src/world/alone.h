/* Running code that has the world to itself: an event's handler, or a step between phases. Only such code may
 * change the world's heap. */
#ifndef RETICK_SRC_WORLD_ALONE_H
#define RETICK_SRC_WORLD_ALONE_H

#include "world/world.h"

/* Each fails with the first mistake that the game's function makes. */
bool rtk_world_run_event(rtk_world *world, const rtk_event *event, rtk_error *error);
bool rtk_world_run_step(rtk_world *world, const rtk_phase *phase, rtk_error *error);

/* After a phase of systems, in a world that has a heap: fails if they have tried to change that. */
bool rtk_world_check_heap(const rtk_world *world, rtk_error *error);

#endif
