/* The aquarium's state: schools of fish, and the flakes that they are fed. The y axis points up from the
 * sand, and the tank is centred on it. What leaves through one wall comes in through the opposite one. */
#ifndef AQUARIUM_RULES_H
#define AQUARIUM_RULES_H

#include <retick/player.h>

enum { TANK_HALF_WIDTH = 8, TANK_HALF_DEPTH = 4, WATER_HEIGHT = 8, SPECIES_COUNT = 3 };

typedef struct {
    int32_t meals;
    int32_t digesting; /* ticks until it is hungry again */
    rtk_vec3 position; /* the debugger picks an entity by the field of this name */
    rtk_vec3 velocity;
    float stroke; /* of its tail, in radians */
    uint32_t species;
} Fish;

typedef struct {
    rtk_vec3 position;
} Flake;

/* What a player does: the event. */
typedef struct {
    rtk_vec2 footprint; /* where it is over the water */
    bool is_feeding;
} Feeder;

RTK_DECLARE(Fish);
RTK_DECLARE(Flake);
RTK_DECLARE(Feeder);

/* What set-up reads. The descriptor's `user` points to this, or to a struct that begins with it. */
typedef struct {
    int64_t fish_count;
} aquarium_settings;

/* The game with no drawing or input. */
rtk_player_desc aquarium_game(aquarium_settings *settings);

#endif
