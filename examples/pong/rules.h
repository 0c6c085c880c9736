/* The state of pong: a ball, which also keeps the score, and two paddles. */
#ifndef PONG_RULES_H
#define PONG_RULES_H

#include <retick/retick.h>

enum { COURT_WIDTH = 160, COURT_HEIGHT = 84, PADDLE_REACH = 8, BALL_RADIUS = 1, TRAIL_LENGTH = 8 };

/* What a player does: the event. */
typedef struct {
    int8_t move; /* -1 is up */
} Stick;

typedef struct {
    rtk_vec2 position;
    int32_t move;
    int32_t attention; /* ticks until a paddle that nobody moves plays by itself */
} Paddle;

typedef struct {
    rtk_vec2 position, velocity;
    rtk_vec2 trail[TRAIL_LENGTH];
    int32_t waiting; /* ticks until the serve */
    int32_t scores[2];
} Ball;

typedef enum { BLIP_WALL, BLIP_PADDLE, BLIP_GOAL, BLIP_COUNT } blip_kind;

/* The effect. */
typedef struct {
    blip_kind kind;
} Blip;

RTK_DECLARE(Stick);
RTK_DECLARE(Blip);
RTK_DECLARE(Paddle);
RTK_DECLARE(Ball);

/* The game with no drawing or input. */
rtk_app_desc pong_game(void);

#endif
