/* A world behind the simulation interface. rtk_world_sim() in <retick/world.h> goes the other way. */
#ifndef RETICK_SRC_WORLD_SIM_H
#define RETICK_SRC_WORLD_SIM_H

#include <retick/world.h>

/* NULL if the simulation is not a world. */
rtk_world *rtk_world_of(const rtk_sim *sim);

#endif
