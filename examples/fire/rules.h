/* The state of a forest fire: a lattice of cells, the wind, and the cinders that it carries. Positions are in
 * cells. */
#ifndef FIRE_RULES_H
#define FIRE_RULES_H

#include <retick/retick.h>

/* The land is 16 by 9, so the default is 1,344 by 756: a little over a million cells. That of the classic
 * model is square. */
enum { DEFAULT_WIDTH = 1344, CLASSIC_WIDTH = 240, LEAST_WIDTH = 64, MOST_WIDTH = 4096, CINDER_LIFE = 70 };

typedef enum { WATER, SAND, ROCK, PLANTS, FLAMES, ASH, SOIL } Cover;

typedef struct {
    uint8_t cover; /* a Cover */
    uint8_t fuel;  /* little in a meadow, and much in a dense forest */
    uint8_t heat;  /* rises in flames, and falls to 0 in ash */
    uint8_t light; /* how much sun the slope gets, or how shallow the water is */
} Cell;

typedef struct {
    rtk_vec2 position, velocity;
    int32_t life; /* ticks until it lands */
} Cinder;

typedef struct {
    int32_t width, height;
    int32_t plants; /* the cells that had any at the start */
} Land;

typedef struct {
    float angle, turn;
    rtk_vec2 velocity; /* at most 1 long */
} Wind;

/* Counted afresh each tick. */
typedef struct {
    int32_t burning;
} Tally;

/* Added up since the start. */
typedef struct {
    int32_t burnt, lit_by_cinders;
} Toll;

/* How far the classic model's fire has come. */
typedef struct {
    int32_t column;  /* the farthest in which a tree has burnt */
    int32_t crossed; /* 1 once that is the last column, and 0 until then */
} Front;

/* What a player does: the event. */
typedef struct {
    rtk_vec2 place; /* from 0 to 1 on each axis, whatever the size of the land */
    bool is_lit;
} Torch;

RTK_DECLARE(Cell);
RTK_DECLARE(Cinder);
RTK_DECLARE(Land);
RTK_DECLARE(Wind);
RTK_DECLARE(Tally);
RTK_DECLARE(Toll);
RTK_DECLARE(Front);
RTK_DECLARE(Torch);

/* The cell at the start, in a land of that width. A seed gives the same landscape at any width. */
Cell terrain_at(rtk_rng seed, int32_t width, int32_t x, int32_t y);

/* Adds the state and rules of the classic model. Its fire is out once Tally.burning is 0. */
void set_up_classic(rtk_world *world, int32_t width, double density);

enum { NO_DENSITY = -1 };

typedef struct {
    int64_t width;  /* 0 for the default */
    double density; /* of the classic model's trees, or NO_DENSITY for the landscape with its wind */
} FireSettings;

/* The game with no drawing or input. `settings` are read when it starts. */
rtk_app_desc fire_game(FireSettings *settings);

#endif
