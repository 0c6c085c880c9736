/* The state of swarm, an arena shooter: the game as a whole, its ships and enemies, and what they fire and
 * drop. */
#ifndef SWARM_RULES_H
#define SWARM_RULES_H

#include <retick/retick.h>

enum {
    ARENA_WIDTH = 320,
    ARENA_HEIGHT = 180,
    SEATS = 4,
    MOST_ENEMIES = 20000,
    FULL_HEALTH = 5,
    MOST_BARRELS = 9,
    FULL_METER = 300, /* ticks of rewind */
    SPARK_LIFE = 18,
    PICKUP_LIFE = 720,
    MOURNING = 90, /* ticks before a game that is over can be started again */
    TILT = 127
};

/* What a player does: the held input. With no aim, the ship fires at the nearest enemy. */
typedef struct {
    int8_t move[2], aim[2]; /* up to TILT */
    bool start;
} Command;

/* Recorded after a rewind, since the past has spent less. */
typedef struct {
    int32_t spent;
} Rewound;

typedef enum { SCREEN_TITLE, SCREEN_PLAYING, SCREEN_OVER } game_screen;

typedef struct {
    Command command;
    bool playing; /* has a ship, or gets one with the next wave */
    int32_t kills;
} Seat;

typedef struct {
    game_screen screen;
    int32_t age; /* of this screen or wave, in ticks */
    int32_t wave, first_wave;
    int32_t quota;         /* enemies come until there are so many. Then it is 0 */
    int32_t earned, spent; /* ticks of rewind. The meter is the difference */
    int32_t shake;
    int32_t popped; /* kills that have not been heard */
    int64_t began;  /* the tick, which no rewind goes past */
    int64_t score, best;
    Seat seats[SEATS];
} Game;

typedef struct {
    rtk_vec2 position, velocity, facing;
    int32_t seat, health, barrels;
    int32_t shield; /* ticks for which nothing hurts it */
} Ship;

typedef enum { BREED_DRIFTER, BREED_HUNTER, BREED_BRUTE, BREED_COUNT } enemy_breed;

typedef struct {
    rtk_vec2 position, velocity;
    uint8_t breed;
    int8_t health;
} Enemy;

typedef struct {
    rtk_vec2 position, velocity;
    int32_t seat, pierce;
} Bullet;

/* A ring that grows, and kills what it reaches. */
typedef struct {
    rtk_vec2 position;
    float radius, reach;
    int32_t seat;
} Blast;

typedef enum { GIFT_BARREL, GIFT_HEALTH, GIFT_NOVA, GIFT_TIME, GIFT_COUNT } gift_kind;

typedef struct {
    rtk_vec2 position;
    gift_kind gift;
    int32_t life;
} Pickup;

/* Only for looks. It is state, and not an effect, so that it runs backwards too. */
typedef struct {
    rtk_vec2 position, velocity;
    uint8_t breed, life;
} Spark;

typedef enum {
    NOISE_SHOT,
    NOISE_POP,
    NOISE_HURT,
    NOISE_GIFT,
    NOISE_NOVA,
    NOISE_WAVE,
    NOISE_OVER,
    NOISE_BEAT,
    NOISE_REWIND,
    NOISE_COUNT
} noise_kind;

/* The effect. */
typedef struct {
    noise_kind kind;
    float x;
} Noise;

RTK_DECLARE(Command);
RTK_DECLARE(Rewound);
RTK_DECLARE(Game);
RTK_DECLARE(Ship);
RTK_DECLARE(Enemy);
RTK_DECLARE(Bullet);
RTK_DECLARE(Blast);
RTK_DECLARE(Pickup);
RTK_DECLARE(Spark);
RTK_DECLARE(Noise);

/* The game with no drawing or input. `first_wave` is read when it starts. */
rtk_app_desc swarm_game(int64_t *first_wave);

#endif
