/* The state of a flock of boids, and of the hawks that players fly through it. */
#ifndef BOIDS_RULES_H
#define BOIDS_RULES_H

#include <retick/retick.h>

enum { SKY_WIDTH = 192, SKY_HEIGHT = 100, HAWK_REACH = 12 };

typedef struct {
    rtk_vec2 position, velocity;
} Boid;

/* What a player does: the event. */
typedef struct {
    rtk_vec2 position;
    bool present;
} Hawk;

typedef struct {
    Hawk hawks[RTK_MAX_PLAYERS];
    int32_t hawk_count;
} Sky;

RTK_DECLARE(Boid);
RTK_DECLARE(Hawk);
RTK_DECLARE(Sky);

/* The game with no drawing or input. `entities` is read when it starts. */
rtk_app_desc boids_game(int64_t *entities);

#endif
