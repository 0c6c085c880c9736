/* A game whose rules are a Lua script. Its real state is Lua's, on a heap. In each tick the script fills in
 * the digest below, which is what is drawn, hashed and shown in the debugger. */
#ifndef LUA_RULES_H
#define LUA_RULES_H

#include "script.h"

#include <retick/retick.h>

enum { FIELD_WIDTH = 160, FIELD_HEIGHT = 86, PLAYERS = 2, MAX_THINGS = 1024 };

/* What a player does: the event. */
typedef struct {
    int8_t x, y; /* each is -1, 0 or 1 */
} Stick;

typedef enum { MOON, SHIP, SHOT, ROCK, DART, HIVE, SPARK, RING } Shape;
RTK_ENUM(Shape, MOON, SHIP, SHOT, ROCK, DART, HIVE, SPARK, RING);

typedef struct {
    Shape shape;
    rtk_vec2 position;
    float radius, angle;
    rtk_color color;
} Thing;

typedef struct {
    int32_t score, wave;
    float health; /* from 0 to 1 */
    char banner[48];
} Status;

typedef struct {
    bool is_present;
    Stick stick;
} Seat;

typedef struct {
    Script script;
    Seat seats[PLAYERS];

    /* The digest. */
    Status status;
    Thing things[MAX_THINGS];
    size_t thing_count;
} Game;

RTK_DECLARE(Stick);

/* The text of game.lua, which the build puts into the program. */
extern const char built_in_script[];

/* The game with no drawing or input. Make its script first. */
rtk_app_desc scripted_game(Game *game);

#endif
