/* Moving time for one frame of the runner. */
#include "app/overlay.h"

#include "base/support.h"
#include "state/layout.h"

/* A seek's share of a frame. While the bar is being dragged, a long one shows little more than its
 * checkpoint, since the next frame will have another target. */
#define SEEK_NS (25 * RTK_MILLISECOND)
#define PREVIEW_NS (2 * RTK_MILLISECOND)

static int64_t now(const rtk_app *app) { return rtk_clock_now(&app->desc.clock); }
static int64_t current_tick(const rtk_app *app) { return rtk_timeline_tick(app->run.timeline); }
static bool at_end(const rtk_app *app) { return current_tick(app) == rtk_timeline_end(app->run.timeline); }

/* `player` counts at this machine. */
static bool sample_player(rtk_app *app, uint32_t player, uint32_t source, int64_t tick) {
    const rtk_app_desc *desc = &app->desc;
    const size_t size = desc->held_input->size;
    uint8_t *held = app->inputs + player * size, *raw = app->inputs + desc->local_players * size,
            *clean = raw + size;
    memset(raw, 0, size);
    if (app->run.options.autoplay)
        desc->autoplay(app->run.seed, source, tick, raw);
    else if (desc->input)
        desc->input(app, player, raw);
    rtk_copy_canonical(desc->held_input, clean, raw, size);
    if (app->inputs_recorded && memcmp(held, clean, size) == 0) return true;
    memcpy(held, clean, size);
    const rtk_event event = {.type = app->input_event, .source = source, .data = held, .size = size};
    return app->run.session ? rtk_match_record(app, event) : rtk_run_record(&app->run, event);
}

static bool sample(rtk_app *app, uint32_t count, uint32_t first_source, int64_t tick) {
    bool fine = true;
    if (!app->run.options.headless) rtk_keys_tick(&app->keys);
    app->sampling = true;
    for (uint32_t player = 0; fine && app->inputs && player < count; player++)
        fine = sample_player(app, player, first_source + player, tick);
    app->sampling = false;
    app->inputs_recorded = true;
    return fine;
}

bool rtk_app_sample_seat(rtk_app *app, uint32_t seat, int64_t tick) { return sample(app, 1, seat, tick); }

bool rtk_app_sample(rtk_app *app) {
    const uint64_t travels = rtk_timeline_get_stats(app->run.timeline).travels;
    app->inputs_recorded &= travels == app->travels;
    app->travels = travels;
    return sample(app, app->desc.local_players, 0, current_tick(app));
}

static bool travel(rtk_app *app, int64_t tick, int64_t ns) {
    if (tick == current_tick(app)) return true;
    if (app->left_at == RTK_UNSET) app->left_at = current_tick(app);
    return rtk_run_seek_for(&app->run, tick, app->run.options.headless ? INT64_MAX : ns);
}

/* False while it is still on the way. */
static bool approach_target(rtk_app *app) {
    rtk_controls *controls = &app->controls;
    const int64_t end = rtk_timeline_end(app->run.timeline);
    const bool is_new = controls->seek_began == RTK_NO_TARGET;
    controls->target = RTK_MIN(controls->target, end);
    if (!travel(app, controls->target, is_new && controls->hold == RTK_HOLD_DRAG ? PREVIEW_NS : SEEK_NS))
        return false;
    if (is_new) controls->seek_began = current_tick(app);
    if (current_tick(app) == controls->target) controls->target = controls->seek_began = RTK_NO_TARGET;
    return controls->target == RTK_NO_TARGET;
}

void rtk_app_arrive(rtk_app *app) {
    while (app->controls.target != RTK_NO_TARGET && !approach_target(app) && !rtk_run_failed(&app->run))
        continue;
}

static void note_return(rtk_app *app) {
    const int64_t from = app->left_at;
    app->left_at = RTK_UNSET;
    if (from != RTK_UNSET && app->desc.resumed) app->desc.resumed(app, from);
}

static bool tick(rtk_app *app) {
    if (!at_end(app) || current_tick(app) < app->controls.replay_end) return rtk_run_step(&app->run);
    note_return(app);
    return rtk_app_sample(app) && rtk_run_step(&app->run);
}

static bool meet_requests(rtk_app *app) {
    rtk_controls *controls = &app->controls;
    const int64_t before = current_tick(app);
    if (rtk_controls_meet_requests(controls, &app->run.reporter) && app->left_at == RTK_UNSET)
        app->left_at = before;
    if (controls->target != RTK_NO_TARGET && !approach_target(app)) return false;
    if (controls->wants_resume) {
        controls->wants_resume = false;
        if (!rtk_run_resume(&app->run)) return false;
        note_return(app);
    }
    for (; controls->wanted_steps > 0 && !rtk_run_is_over(&app->run); controls->wanted_steps--)
        if (!tick(app)) return false;
    return true;
}

static void play_backward(rtk_app *app, int64_t due) {
    const int64_t base = rtk_timeline_base(app->run.timeline);
    rtk_pacer_take(&app->pacer, due);
    const int64_t stride = rtk_controls_affordable(&app->controls, RTK_BACKWARD, due),
                  tick = RTK_MAX(base, current_tick(app) - stride);
    /* With no checkpoint near, as after a long jump, even one step back is a long seek. */
    if (travel(app, tick, 4 * SEEK_NS) && current_tick(app) != tick) app->controls.target = tick;
    if (tick == base && app->controls.hold == RTK_HOLD_NONE) rtk_controls_play(&app->controls, RTK_STILL);
}

static void play_forward(rtk_app *app, int64_t due) {
    const rtk_controls *controls = &app->controls;
    const int64_t deadline = due > 1 ? now(app) + RTK_FRAME_WORK_NS : 0;
    /* The game's callbacks may pause, seek or quit between any two ticks. */
    while (due-- > 0 && !app->quitting && !rtk_run_is_over(&app->run) && controls->target == RTK_NO_TARGET &&
           rtk_controls_motion(controls) == RTK_FORWARD) {
        rtk_pacer_take(&app->pacer, 1);
        if (!tick(app)) break;
        rtk_controls_note_arrival(&app->controls);
        if (due && now(app) >= deadline) break;
    }
}

void rtk_app_advance(rtk_app *app) {
    const bool has_arrived = !rtk_overlay_search(app->overlay) && meet_requests(app);
    if (!has_arrived || !rtk_controls_are_live(&app->controls)) rtk_keys_forget_taps(&app->keys);
    if (!has_arrived) {
        app->paced = RTK_STILL;
        return;
    }
    rtk_controls_note_arrival(&app->controls);
    const rtk_direction motion = rtk_controls_motion(&app->controls);
    int64_t due = 1;
    if (!app->run.options.headless) {
        /* A change of motion shows at once, and the last picture stays valid for interpolation. */
        if (motion != app->paced) rtk_pacer_reset(&app->pacer, now(app));
        due = motion != app->paced ? 1 : rtk_pacer_due(&app->pacer, now(app), app->controls.speed);
        app->paced = motion;
    }
    if (motion == RTK_FORWARD) play_forward(app, due);
    if (motion == RTK_BACKWARD) play_backward(app, due);
    if (current_tick(app) == app->run.replay_end) rtk_run_check_replay(&app->run);
    if (rtk_controls_motion(&app->controls) == RTK_STILL) app->paced = RTK_STILL;
}
