/* Destroying the descendants of the dead, in kinds that have rtk_world_add_parent(). */
#ifndef RETICK_SRC_WORLD_ORPHANS_H
#define RETICK_SRC_WORLD_ORPHANS_H

#include "world/world.h"

/* Destroys every entity that has a dead ancestor. Fails only if memory runs out. */
bool rtk_orphans_destroy(rtk_world *world, rtk_error *error);

#endif
