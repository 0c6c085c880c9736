/* The inside of the runner. */
#ifndef RETICK_SRC_APP_H
#define RETICK_SRC_APP_H

#include "app/controls.h"
#include "app/keys.h"
#include "app/loops.h"
#include "app/run.h"

typedef struct rtk_overlay rtk_overlay;

struct rtk_app {
    rtk_app_desc desc;
    rtk_run run;
    rtk_world *world;
    bool quitting;
    bool is_between_ticks; /* inside the game's `handle` or `frame` */

    rtk_controls controls;
    rtk_pacer pacer;
    rtk_direction paced; /* the motion that the pacer's debt is for */
    int64_t left_at;     /* the tick from which the user went travelling, or RTK_UNSET */

    rtk_keys keys;
    rtk_vec2 sticks[RTK_MAX_PADS][RTK_STICK_COUNT];
    bool sampling;        /* inside the game's `input` */
    uint64_t travels;     /* the timeline's count of them when the inputs were recorded */
    bool inputs_recorded; /* `inputs` are what the timeline has in force */
    uint32_t input_event; /* the event type of `desc.held_input` */
    uint8_t *inputs;      /* one for each player, and two to work in */

    rtk_session_stats match; /* as of this frame */
    int64_t moved_at;        /* the last time that it was not stalled */

    rtk_mixer mixer;
    rtk_loops loops;
    const rtk_effect *hearing; /* inside the game's `effect` */
    bool has_sound;            /* the game has played one */
    bool is_silent;            /* the platform cannot play sound */

    void *window;
    bool has_window;
    bool wants_text; /* the game does */
    rtk_canvas *canvas;
    rtk_overlay *overlay; /* NULL while it is closed */
    rtk_box view;         /* the game's part of the window, in pixels */
    rtk_box shown;        /* the same, in its own units */
    rtk_vec2 origin;
    float scale;
};

/* Records the players' held input, where it has changed. */
bool rtk_app_sample(rtk_app *app);
/* The same in a match, for the one player here. */
bool rtk_app_sample_seat(rtk_app *app, uint32_t seat, int64_t tick);
/* Completes a seek that is in progress. */
void rtk_app_arrive(rtk_app *app);
/* Moves time as the controls and the clock ask, for one frame. */
void rtk_app_advance(rtk_app *app);

/* In place of rtk_run_begin(). A guest waits here until it has the host's state. */
bool rtk_match_begin(rtk_app *app);
void rtk_match_advance(rtk_app *app);
/* Does nothing for a spectator. */
bool rtk_match_record(rtk_app *app, rtk_event event);

bool rtk_app_open_window(rtk_app *app);
void rtk_app_close_window(rtk_app *app);
/* Keeps the platform supplied with sound. */
void rtk_app_feed_sound(rtk_app *app);
/* Tells the platform whether the game or the overlay wants typed text. */
void rtk_app_ask_for_text(const rtk_app *app);
void rtk_app_poll(rtk_app *app);
/* `path` saves the frame, and may be NULL. */
bool rtk_app_draw(rtk_app *app, const char *path);
/* Only calls the game's `draw`, for the checker to see whether it changes the state. */
void rtk_app_draw_unseen(rtk_app *app);

#endif
