/* The runner's saved games. Loading one begins a new timeline. */
#include "app/overlay.h"

#include "timeline/timeline.h"

#if RTK_HAS_RECORDING

static bool may_touch_files(const rtk_app *app, rtk_error *error) {
    return app->is_between_ticks ? rtk_timeline_may_change(app->run.timeline, error)
                                 : rtk_fail(error, RTK_ERROR_MISUSE,
                                            "a game can be saved or loaded only from `handle` or `frame`");
}

bool rtk_app_save(rtk_app *app, const char *path, rtk_error *error) {
    rtk_file_desc file = rtk_run_file(&app->run, path);
    file.replace = true;
    file.only_final = false;
    return may_touch_files(app, error) &&
           rtk_sim_save(&app->desc.sim, rtk_timeline_tick(app->run.timeline), &file, error);
}

/* The simulation is left as it was, since the old timeline has yet to be closed on it. */
static bool read_state(rtk_app *app, const char *path, rtk_snapshot *state, int64_t *tick, rtk_error *error) {
    const rtk_sim *sim = &app->desc.sim;
    rtk_snapshot present = {.allocator = app->desc.allocator};
    rtk_recording *file;
    if (!rtk_recording_open(path, &app->desc.allocator, &file, error)) return false;
    *tick = rtk_recording_get_info(file).base;
    const bool is_loaded =
        rtk_snapshot_capture(&present, sim, error) && rtk_recording_load(file, app->run.name, sim, error);
    const bool is_read = is_loaded && rtk_snapshot_capture(state, sim, error);
    if (is_loaded) rtk_snapshot_restore(&present, sim, rtk_run_error(&app->run));
    rtk_snapshot_free(&present);
    rtk_recording_close(file);
    return is_read;
}

static bool start_over(rtk_app *app, const rtk_snapshot *state, int64_t tick) {
    rtk_overlay_close(app);
    if (!rtk_run_start_over(&app->run, &app->desc.sim, state, tick)) return false;
    app->controls.timeline = app->run.timeline;
    rtk_controls_take_over(&app->controls);
    rtk_controls_go_live(&app->controls);
    app->left_at = RTK_UNSET;
    app->inputs_recorded = false;
    return true;
}

bool rtk_app_load(rtk_app *app, const char *path, rtk_error *error) {
    if (app->run.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a saved game cannot be loaded in a match");
    rtk_snapshot state = {.allocator = app->desc.allocator};
    int64_t tick;
    const bool loaded = may_touch_files(app, error) && read_state(app, path, &state, &tick, error) &&
                        (start_over(app, &state, tick) || rtk_fail_with(error, &app->run.error));
    rtk_snapshot_free(&state);
    return loaded;
}

#else

bool rtk_app_save(rtk_app *app, const char *path, rtk_error *error) {
    return (void)app, (void)path,
           rtk_fail(error, RTK_ERROR_ARGUMENT, "this Retick was built without recordings");
}
bool rtk_app_load(rtk_app *app, const char *path, rtk_error *error) { return rtk_app_save(app, path, error); }

#endif
