/* The picture of the aquarium, as triangles for the renderer. */
#ifndef AQUARIUM_SCENE_H
#define AQUARIUM_SCENE_H

#include "rules.h"

/* `fraction` is as rtk_player_fraction() gives it. Weed, bubbles and light are functions of `seconds` alone,
 * so they rewind with no state of their own. */
void draw_scene(rtk_world *world, float fraction, float seconds, const float eye[3]);

#endif
