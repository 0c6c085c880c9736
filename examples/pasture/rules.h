/* The state of the pasture: grass, sheep and wolves, and the counts that the chart shows. */
#ifndef PASTURE_RULES_H
#define PASTURE_RULES_H

#include <retick/retick.h>

enum {
    FIELD_WIDTH = 128,
    FIELD_HEIGHT = 56,
    CHART_HEIGHT = 11,
    REGROWTH = 900,
    SAMPLES = 256,
    TICKS_PER_SAMPLE = 15
};

/* One to a unit square, in rows. */
typedef struct {
    int32_t growth; /* up to REGROWTH */
} Grass;

typedef struct {
    rtk_vec2 position, heading;
    int32_t energy; /* in ticks of life */
} Sheep, Wolf;

/* Counted afresh each tick. */
typedef struct {
    int32_t grass, sheep, wolves;
    int32_t fattest; /* the most energy that a sheep has */
} Census;

/* Added up since the start. */
typedef struct {
    int32_t born, starved, eaten; /* sheep */
    int32_t bites, meals;         /* wolves' attempts and successes */
} Ledger;

/* In the state, so that it rewinds too. */
typedef struct {
    Census samples[SAMPLES];
    uint32_t count;
} Chart;

/* What a player does: the event. */
typedef struct {
    rtk_vec2 position;
    bool sheep, wolves; /* is releasing them */
} Hand;

RTK_DECLARE(Grass);
RTK_DECLARE(Sheep);
RTK_DECLARE(Wolf);
RTK_DECLARE(Census);
RTK_DECLARE(Ledger);
RTK_DECLARE(Chart);
RTK_DECLARE(Hand);

/* The game with no drawing or input. */
rtk_app_desc pasture_game(void);

#endif
