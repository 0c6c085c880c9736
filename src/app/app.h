/* The inside of the runner. It joins a player and a debugger to a platform, and decides nothing about time.
 *
 *   app.c      its life: create, frame and destroy
 *   calls.c    what a game's callbacks ask of it
 *   window, devices, audio    the parts, none of which knows the runner */
#ifndef RETICK_SRC_APP_H
#define RETICK_SRC_APP_H

#include "app/audio.h"
#include "app/devices.h"
#include "app/window.h"

/* Which of the game's callbacks is running, where that matters. */
typedef enum { RTK_IN_NEITHER, RTK_IN_INPUT, RTK_IN_DRAW } rtk_app_callback;

struct rtk_app {
    rtk_app_desc desc;
    rtk_player *player;
    rtk_debugger *debugger; /* NULL when nobody sees a frame */
    rtk_window window;
    rtk_devices devices;
    rtk_audio audio;
    rtk_parking *parking; /* NULL except under live reload */

    rtk_app_callback callback;
    bool missed_releases[RTK_KEY_COUNT]; /* while a heap's past was replayed */
    int64_t frame_began;
    bool wants_text; /* the game does */
    bool has_started;
    bool has_failed;
};

/* Reports what ends the run. */
static inline void rtk_app_fail(rtk_app *app, const rtk_error *cause) {
    if (!app->has_failed) rtk_report(&app->desc.reporter, cause);
    app->has_failed = true;
    rtk_player_stop(app->player);
}

#endif
