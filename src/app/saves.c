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

/* What a saved game begins: all is made before the old timeline ends, so that a failure loses nothing. */
typedef struct {
    rtk_snapshot state;
    rtk_timeline *timeline;
    rtk_checker *checker;
} beginning;

static bool begin_from(rtk_run *run, rtk_recording *file, beginning *fresh, rtk_error *error) {
    const rtk_sim *sim = rtk_timeline_sim(run->timeline);
    rtk_timeline_desc desc = rtk_run_timeline_desc(run, sim);
    desc.base_tick = rtk_recording_get_info(file).base;
    rtk_recording_configure(file, &(rtk_load_desc){.reporter = run->reporter});
    return rtk_recording_load(file, run->name, sim, error) &&
           rtk_snapshot_capture(&fresh->state, sim, error) &&
           rtk_timeline_create(&desc, &fresh->timeline, error) &&
           (!run->checker ||
            rtk_checker_create(fresh->timeline, &(rtk_checker_desc){run->allow_nan}, &fresh->checker, error));
}

/* The simulation is left as it was, since the old timeline has yet to be closed on it. */
static bool prepare(rtk_app *app, const char *path, beginning *fresh, rtk_error *error) {
    rtk_snapshot present = {.allocator = app->desc.allocator};
    rtk_recording *file;
    if (!rtk_recording_open(path, &app->desc.allocator, &file, error)) return false;

    const bool is_kept = rtk_snapshot_capture(&present, &app->desc.sim, error),
               is_begun = is_kept && begin_from(&app->run, file, fresh, error);
    if (is_kept) rtk_snapshot_restore(&present, &app->desc.sim, rtk_run_error(&app->run));
    if (!is_begun) rtk_timeline_destroy(fresh->timeline);
    rtk_snapshot_free(&present);
    rtk_recording_close(file);
    return is_begun;
}

static bool start_over(rtk_app *app, const beginning *fresh) {
    rtk_overlay_close(app);
    rtk_loops_clear(&app->loops);
    const bool started = rtk_run_start_over(&app->run, fresh->timeline, fresh->checker, &fresh->state);
    app->controls.timeline = app->run.timeline;
    rtk_controls_take_over(&app->controls);
    rtk_controls_go_live(&app->controls);
    app->left_at = RTK_UNSET;
    app->inputs_recorded = false;
    return started;
}

bool rtk_app_load(rtk_app *app, const char *path, rtk_error *error) {
    if (app->run.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a saved game cannot be loaded in a match");
    beginning fresh = {.state.allocator = app->desc.allocator};
    const bool loaded = may_touch_files(app, error) && prepare(app, path, &fresh, error) &&
                        (start_over(app, &fresh) || rtk_fail_with(error, &app->run.error));
    rtk_snapshot_free(&fresh.state);
    return loaded;
}

#else

bool rtk_app_save(rtk_app *app, const char *path, rtk_error *error) {
    return (void)app, (void)path,
           rtk_fail(error, RTK_ERROR_ARGUMENT, "this Retick was built without recordings");
}
bool rtk_app_load(rtk_app *app, const char *path, rtk_error *error) { return rtk_app_save(app, path, error); }

#endif
