/* Changing all that a tick's result must not depend on, so that the checker can show whether it does. */
#ifndef RETICK_SRC_WORLD_PERTURB_H
#define RETICK_SRC_WORLD_PERTURB_H

#include "world/world.h"

/* Moves all rows to new addresses. False if memory runs out. */
bool rtk_world_relocate(rtk_world *world);

/* Fills the memory that a tick must not read before writing it. */
void rtk_world_poison(rtk_world *world, uint8_t byte);

#endif
