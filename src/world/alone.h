/* Running code that has the world to itself: an event's handler, or a step between phases. */
#ifndef RETICK_SRC_WORLD_ALONE_H
#define RETICK_SRC_WORLD_ALONE_H

#include "world/world.h"

/* Lets `function` change the world directly, and its heap. Fails with the first mistake that it makes. */
bool rtk_world_run_alone(rtk_world *world, const char *name, void (*function)(void *argument), void *argument,
                         rtk_error *error);

#endif
