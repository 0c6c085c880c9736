/* The platformer's state and rules. Nothing here draws, plays a sound or reads a key.
 * Lengths are in pixels, times in ticks, and velocities in pixels per tick. */
#ifndef PLATFORMER_RULES_H
#define PLATFORMER_RULES_H

#include "level.h"

#include <retick/world.h>

enum { SEATS = 4, TICK_RATE = 60, BODY_RADIUS = 5, BODY_HEIGHT = 14, LIFT_RADIUS = 24, SAW_RADIUS = 9 };
enum { FADE_TICKS = 50, DEAD_TICKS = 110, PUFF_TICKS = 24 };

/* Traits: structs that several kinds embed. */

typedef struct {
    rtk_vec2 position, velocity; /* the position is that of its feet */
    float facing;                /* -1 or 1 */
    bool flies, is_grounded;
} Body;

typedef struct {
    Body body;
    bool is_spiky; /* so it cannot be stomped on */
} Foe;

/* Kinds. */

typedef struct {
    int8_t run; /* -1, 0 or 1 */
    bool jump;
    bool is_online;    /* the player is in a match, and so cannot rewind */
    bool is_attending; /* the player is neither in a menu nor idle: an idle one's whole command is zeroed */
} Command;

typedef struct {
    Body body;
    int32_t seat;
    rtk_vec2 camera;
    int32_t grace; /* ticks left in which it can jump, though it has run off an edge */
    int32_t wish;  /* ticks left in which an early press of jump still counts */
    int32_t dead_for, shielded_for;
    uint32_t loose_keys; /* taken since it last stood, and lost if it is sent back to a flag */
    bool held_jump, is_jumping;
} Hero;

typedef struct {
    Foe foe;
} Beetle;
typedef struct {
    Foe foe;
} Hedgehog;
typedef struct {
    Foe foe;
    int32_t rest;
} Frog;
typedef struct {
    Foe foe;
    int32_t age;
} Bat;
typedef struct {
    rtk_vec2 position;
} Coin;

typedef enum {
    CUE_JUMP,
    CUE_SPRING,
    CUE_COIN,
    CUE_GEM,
    CUE_STOMP,
    CUE_HURT,
    CUE_FLAG,
    CUE_DOOR,
    CUE_COUNT
} Cue;
RTK_ENUM(Cue, CUE_JUMP, CUE_SPRING, CUE_COIN, CUE_GEM, CUE_STOMP, CUE_HURT, CUE_FLAG, CUE_DOOR);

/* What is seen of a cue, and the effect that is heard. */
typedef struct {
    rtk_vec2 position;
    Cue cue;
    int32_t age;
} Puff;
typedef struct {
    Cue cue;
} Noise;

/* Globals. */

typedef enum { STAGE_ENTERING, STAGE_PLAYING, STAGE_LEAVING, STAGE_WON } Stage;
RTK_ENUM(Stage, STAGE_ENTERING, STAGE_PLAYING, STAGE_LEAVING, STAGE_WON);

typedef struct {
    Stage stage;
    int32_t level, cleared;
    int32_t clock, stage_clock; /* ticks since the level began, and since the stage did */
    int32_t rewind_room;        /* ticks since the level began or a match ended */
    rtk_vec2 checkpoint;
    int32_t coins, earlier_gems, falls;
    bool is_seated[SEATS];
    Command commands[SEATS];
} Game;

/* All that a rewind does not undo. A rewind moves the timeline, which takes this back with the rest. So the
 * game remembers it, and on resuming records it as an event. */
typedef struct {
    int32_t lead;        /* how far the clock of timeless lifts and saws is ahead of the level's */
    uint32_t gems, keys; /* a bit for each that is taken */
} Timeless;

/* Events. */

typedef struct {
    Timeless timeless;
} Rewound;
typedef struct {
    int32_t players, first_seat;
} NewGame;

RTK_DECLARE(Level);
RTK_DECLARE(Foe);
RTK_DECLARE(Command);
RTK_DECLARE(Hero);
RTK_DECLARE(Beetle);
RTK_DECLARE(Hedgehog);
RTK_DECLARE(Frog);
RTK_DECLARE(Bat);
RTK_DECLARE(Coin);
RTK_DECLARE(Puff);
RTK_DECLARE(Noise);
RTK_DECLARE(Game);
RTK_DECLARE(Timeless);
RTK_DECLARE(Rewound);
RTK_DECLARE(NewGame);

/* rules.c. The levels must outlive the world. */
void add_rules(rtk_world *world, const Level *levels, uint32_t count);
int32_t count_gems(uint32_t gems);

/* bug.c. Call it after add_rules(). */
void add_bug(rtk_world *world);

/* motion.c: pure functions, so that the bot can try a move before it makes it. */

/* A level at one moment. */
typedef struct {
    const Level *level;
    int32_t clock;
    Timeless timeless;
} Scene;

/* Whether a key to the left of `x` has yet to be taken. A gate there is then shut. */
bool lacks_a_key(Scene scene, float x);
Ground ground_at(const Level *level, float x, float y);
/* For a lift the middle of its top, and for a saw its centre. `later` is in ticks. */
rtk_vec2 mover_position(Scene scene, const Mover *mover, float later);
void move_body(Body *body, Scene scene);
/* Gives true if the hero has jumped. */
bool steer_hero(Hero *hero, Command command);
bool is_in_danger(const Body *body, Scene scene);
bool bodies_touch(rtk_vec2 a, rtk_vec2 b);
bool is_stomping(const Body *hero, const Foe *foe);

/* bot.c. The bot is a player, so what it has in mind is no part of the state. */

typedef struct {
    int32_t runs_for;
    int32_t stood_at; /* the level's clock when it last stood on firm ground */
} Bot;

Command bot_command(Bot *bot, rtk_world *world, int32_t seat);
/* How many ticks it wants to rewind now, or 0. */
int32_t bot_regret(const Bot *bot, rtk_world *world, int32_t seat);

#endif
