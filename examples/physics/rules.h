/* The state of the playground. Chipmunk moves the bodies, on a heap. These entities mirror them, and are all
 * that systems, hashes, files, the debugger and the drawing ever see. */
#ifndef PHYSICS_RULES_H
#define PHYSICS_RULES_H

#include <retick/retick.h>

enum { YARD_WIDTH = 160, YARD_HEIGHT = 86, GROUND = 83, GRAVITY = 60, PULL_REACH = 22, BALL_LIFE = 600 };

/* The machines alone have nearly the least. */
enum { LEAST_BODIES = 80, MOST_BODIES = 3000 };

/* What a player does: the event. */
typedef struct {
    rtk_vec2 pointer;
    bool is_pointing, throws, pulls;
} Hand;

/* One for each seat. */
typedef struct {
    rtk_vec2 position;
    Hand hand;
    int32_t seat;
    int32_t reloading; /* ticks until it can throw again */
} Thrower;

typedef enum { STONE, WOOD, IRON, CRATE, PEBBLE, BALL } Material; /* stone never moves */

typedef struct {
    Material material;
    rtk_vec2 half; /* of a box's width and height */
    float radius;  /* of a disc, or 0 for a box */
    float tint;    /* from 0 to 1; of a ball, its thrower's seat */

    /* From Chipmunk. */
    rtk_vec2 position, velocity;
    float angle;
    bool has_twin;

    /* From the systems. */
    rtk_vec2 push; /* an acceleration */
    int32_t age;   /* of a ball */
} Body;

/* Where a joint is fixed to the background. */
typedef struct {
    rtk_vec2 position;
} Nail;

/* The constant that the yard is built from. */
typedef struct {
    int64_t bodies;
} Plan;

RTK_DECLARE(Hand);
RTK_DECLARE(Thrower);
RTK_DECLARE(Body);
RTK_DECLARE(Nail);

/* The game with no drawing or input. The plan must outlive it. */
rtk_app_desc physics_game(Plan *plan);

#endif
