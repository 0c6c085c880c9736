/* The rewind power. While its key is held, the timeline plays backwards. That would undo what is timeless
 * too, so the game draws the Timeless that it remembers, and when the key is let go records that as an event.
 */
#include "show.h"

static int64_t tick_of(const rtk_app *app) { return rtk_timeline_tick(rtk_app_timeline(app)); }

Timeless timeless_now(const rtk_app *app) {
    const Show *show = rtk_app_user(app);
    if (!show->is_rewinding) return *rtk_world_global(rtk_app_world(app), Timeless);

    /* For each tick that the level's clock goes back, the timeless one goes forward. */
    return (Timeless){show->kept.lead + 2 * (int32_t)(show->rewind_from - tick_of(app)), show->kept.gems};
}

static bool is_rewind_held(const rtk_app *app) {
    bool is_held = rtk_app_key(app, RTK_KEY_LEFT_SHIFT) || rtk_app_key(app, RTK_KEY_RIGHT_SHIFT);
    for (int pad = 0; pad < LOCAL_PLAYERS; pad++) is_held |= rtk_app_key(app, RTK_PAD_KEY(pad, RTK_PAD_WEST));
    return is_held;
}

void run_rewind(rtk_app *app) {
    Show *show = rtk_app_user(app);
    const Game *game = rtk_world_global(rtk_app_world(app), Game);
    const bool is_held = is_rewind_held(app), is_pressed = is_held && !show->held_rewind;
    show->held_rewind = is_held;

    /* Players on other machines share the timeline, so there is no rewinding in a match. */
    if (is_pressed && !show->menu && game->stage == STAGE_PLAYING && game->clock > 1 &&
        rtk_app_is_live(app) && !rtk_app_match(app)) {
        show->kept = timeless_now(app);
        show->rewind_from = tick_of(app);
        show->rewind_limit = tick_of(app) - game->clock + 1;
        show->is_rewinding = true;
        rtk_app_play(app, -1.5f);
    }
    if (!show->is_rewinding) return;

    /* It stops where the level began. A frame can run several ticks, so it stops in good time. */
    if (tick_of(app) < show->rewind_limit + TICK_RATE / 2) rtk_app_play(app, 0);
    if (is_held) return;
    rtk_app_record(app, rtk_app_event(app, Rewound, 0, &(Rewound){timeless_now(app)}));
    rtk_app_resume(app);
    show->is_rewinding = false;
}
