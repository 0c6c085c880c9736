/* What the player sees and hears. */
#ifndef SWARM_SHOW_H
#define SWARM_SHOW_H

#include "rules.h"

/* The rewind power while it is in use. It is not in the state, which is going backwards. */
typedef struct {
    bool is_active;
    int64_t tick, limit; /* the earliest so far, and the earliest that is allowed */
    int32_t spent;       /* in this game, with this use */
} rewind_power;

/* From 0 to 1. */
float meter_left(const rtk_app *app, const rewind_power *in_use);

rtk_box shaken_view(rtk_app *app);
void draw_game(rtk_app *app, rtk_canvas *canvas, const rewind_power *power);

void make_sounds(void);
rtk_sound sound_of(noise_kind kind);

#endif
