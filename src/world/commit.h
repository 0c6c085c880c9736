/* The write step: applying a phase's requests. */
#ifndef RETICK_SRC_WORLD_COMMIT_H
#define RETICK_SRC_WORLD_COMMIT_H

#include "world/world.h"

/* Applies the requests of the active tasks. The phase's own writes must be in place. */
bool rtk_world_commit(rtk_world *world, const rtk_phase *phase, rtk_error *error);

#endif
