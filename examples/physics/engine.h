/* Chipmunk beside a world. Each Body entity has a twin in Chipmunk, for as long as the entity lives. */
#ifndef PHYSICS_ENGINE_H
#define PHYSICS_ENGINE_H

#include "rules.h"

#include <chipmunk/chipmunk.h>

/* In set-up: gives the world a heap with an empty space, and adds the step that runs it. False if that fails,
 * which the world reports. */
bool add_engine(rtk_world *world);

/* Spawns an entity, and makes its twin at once, so that joints can be fixed to it. */
cpBody *add_body(rtk_world *world, Body body);

/* Builds the ground, the machines and the pile, with so many bodies in all. It is in yard.c. */
void build_yard(rtk_world *world, uint32_t bodies);

#endif
