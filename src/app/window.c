/* The runner's window: its input, its sound, and the drawing of a frame. */
#include "app/bar.h"
#include "app/canvas.h"
#include "app/overlay.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, MOST_INPUTS_PER_FRAME = 4096 };

bool rtk_app_open_window(rtk_app *app) {
    const rtk_app_desc *desc = &app->desc;
    const rtk_window_desc window = {.title = desc->title ? desc->title : desc->name,
                                    .width = desc->width ? desc->width : DEFAULT_WIDTH,
                                    .height = desc->height ? desc->height : DEFAULT_HEIGHT,
                                    .fullscreen = desc->fullscreen,
                                    .offscreen = app->run.options.headless,
                                    .allocator = desc->allocator};
    if (!rtk_canvas_create(&desc->allocator, &app->canvas, &app->run.error)) return false;
    if (!desc->platform) return true;
    app->window = desc->platform->user;
    return app->has_window = desc->platform->open(&app->window, &window, &app->run.error);
}

void rtk_app_close_window(rtk_app *app) {
    if (app->has_window) app->desc.platform->close(app->window);
    rtk_canvas_destroy(app->canvas);
}

void rtk_app_ask_for_text(const rtk_app *app) {
    if (app->has_window && app->desc.platform->typing)
        app->desc.platform->typing(app->window, app->wants_text || (app->overlay && app->overlay->focus));
}

void rtk_app_want_text(rtk_app *app, bool is_wanted) {
    if (app->wants_text == is_wanted) return;
    app->wants_text = is_wanted;
    rtk_app_ask_for_text(app);
}

void rtk_app_poll(rtk_app *app) {
    rtk_input input;
    for (int i = 0; i < MOST_INPUTS_PER_FRAME && app->desc.platform->poll(app->window, &input); i++) {
        /* A release always counts, so that no key can stick. */
        const bool is_release = input.type == RTK_INPUT_KEY && !input.down;
        if (input.type == RTK_INPUT_STICK && input.pad < RTK_MAX_PADS && input.stick < RTK_STICK_COUNT)
            app->sticks[input.pad][input.stick] = input.tilt;
        if (rtk_overlay_handle(app->overlay, &input) && !is_release) continue;
        if (app->desc.handle && app->desc.handle(app, &input) && !is_release) continue;
        if (rtk_controls_handle(&app->controls, &input) && !is_release) continue;
        if (input.type == RTK_INPUT_QUIT) app->quitting = true;
        if (input.type == RTK_INPUT_KEY) rtk_keys_set(&app->keys, input.key, input.down);
    }
}

rtk_vec2 rtk_app_stick(const rtk_app *app, uint32_t pad, rtk_stick stick) {
    const float dead_zone = 0.2f;
    if (pad >= RTK_MAX_PADS || stick >= RTK_STICK_COUNT) return (rtk_vec2){0, 0};
    const rtk_vec2 tilt = app->sticks[pad][stick];
    return rtk_vec2_scale(rtk_vec2_unit(tilt),
                          rtk_clamp((rtk_vec2_length(tilt) - dead_zone) / (1 - dead_zone), 0, 1));
}

bool rtk_app_pointer(const rtk_app *app, rtk_vec2 *pointer) {
    const rtk_vec2 pixel = app->controls.pointer;
    const bool is_inside = app->scale > 0 && rtk_box_contains(app->view, pixel);
    *pointer =
        app->scale > 0 ? rtk_vec2_scale(rtk_vec2_sub(pixel, app->origin), 1 / app->scale) : (rtk_vec2){0, 0};
    return is_inside && app->controls.hold != RTK_HOLD_DRAG;
}

/* What the camera sees, as large as it fits in `room`. */
static void fit_view(rtk_app *app, rtk_box room) {
    const rtk_box bounds = app->desc.camera ? app->desc.camera(app) : app->desc.bounds;
    const rtk_vec2 extent = rtk_vec2_sub(bounds.high, bounds.low), space = rtk_vec2_sub(room.high, room.low);
    app->view = room;
    app->origin = room.low;
    app->scale = 1;
    app->shown = (rtk_box){{0, 0}, space};
    if (!(extent.x > 0 && extent.y > 0)) return;
    app->shown = bounds;
    app->scale = rtk_minf(space.x / extent.x, space.y / extent.y);
    app->view.low = rtk_vec2_step(room.low, rtk_vec2_step(space, extent, -app->scale), 0.5f);
    app->view.high = rtk_vec2_step(app->view.low, extent, app->scale);
    app->origin = rtk_vec2_step(app->view.low, bounds.low, -app->scale);
}

rtk_box rtk_app_view(const rtk_app *app) { return app->shown; }

/* Hides what the game drew outside its bounds. */
static void draw_margins(const rtk_app *app, rtk_box room) {
    const rtk_box view = app->view;
    const rtk_box margins[] = {{room.low, {room.high.x, view.low.y}},
                               {{room.low.x, view.high.y}, room.high},
                               {room.low, {view.low.x, room.high.y}},
                               {{view.high.x, room.low.y}, room.high}};
    for (size_t i = 0; i < RTK_COUNT(margins); i++)
        rtk_canvas_box(app->canvas, margins[i], 0, app->desc.background | 0xffU);
}

void rtk_app_draw_unseen(rtk_app *app) {
    if (rtk_run_failed(&app->run)) return;
    fit_view(app, (rtk_box){{0, 0}, {DEFAULT_WIDTH, DEFAULT_HEIGHT}});
    rtk_canvas_clear(app->canvas);
    if (app->desc.draw) app->desc.draw(app, app->canvas);
}

bool rtk_app_draw(rtk_app *app, const char *path) {
    const rtk_platform *platform = app->desc.platform;
    if (rtk_run_failed(&app->run)) return false;
    app->controls.surface = platform->begin(app->window, app->desc.background | 0xffU);
    const rtk_box room = rtk_overlay_layout(
        app->overlay,
        (rtk_box){{0, 0}, {app->controls.surface.size.x, rtk_bar_layout(&app->controls).area.low.y}});
    fit_view(app, room);
    rtk_canvas_set_size(app->canvas, app->controls.surface.size);
    rtk_canvas_clear(app->canvas);
    rtk_canvas_transform(app->canvas, app->origin, app->scale);
    if (app->desc.draw) app->desc.draw(app, app->canvas);
    rtk_canvas_transform(app->canvas, (rtk_vec2){0, 0}, 1);
    /* A game that draws through its platform, and not on the canvas, has the whole window. */
    if (app->canvas->commands.count) draw_margins(app, room);
    rtk_overlay_draw(app->overlay);
    rtk_bar_draw(&app->controls, app->canvas);

    rtk_mesh mesh;
    rtk_error *error = rtk_run_error(&app->run);
    if (!rtk_canvas_mesh(app->canvas, &mesh, error) || !platform->draw(app->window, &mesh, error) ||
        (path && !platform->save(app->window, path, error)))
        return false;
    platform->present(app->window);
    return true;
}

static void note_cue(rtk_app *app, const rtk_effect *cause, rtk_cue cue) {
    cue.tick = cause ? cause->tick : rtk_timeline_tick(app->run.timeline);
    cue.effect_key = cause ? cause->key : 0;
    cue.effect_id = cause ? cause->id : 0;
    if (!rtk_loops_note(&app->loops, app->run.timeline, cue))
        rtk_tell(&app->run.reporter, RTK_ERROR_MEMORY, "out of memory for a looping sound");
}

void rtk_app_sound(rtk_app *app, const rtk_effect *effect, rtk_sound sound) {
    if (app->run.options.headless) return;
    app->has_sound = true;
    if (!effect)
        rtk_mixer_start(&app->mixer, UINT64_MAX, sound, 0);
    else if (effect->cancelled)
        rtk_mixer_stop(&app->mixer, effect->id, NULL);
    else if (sound.loops)
        note_cue(app, effect, (rtk_cue){.sound = sound});
    else
        rtk_mixer_start(&app->mixer, effect->id, sound, rtk_samples_in(effect->age, app->run.tick_rate));
}

void rtk_app_loop_sound(rtk_app *app, uint64_t key, rtk_sound sound) {
    if (app->run.options.headless) return;
    app->has_sound = true;
    rtk_mixer_hold(&app->mixer, key, sound, 0);
}

void rtk_app_stop_sound(rtk_app *app, const float *samples) {
    if (!samples) return;
    rtk_mixer_stop(&app->mixer, 0, samples);
    const bool is_cancelled = app->hearing && app->hearing->cancelled;
    if (app->loops.cues.count && !is_cancelled)
        note_cue(app, app->hearing, (rtk_cue){.is_stop = true, .sound.samples = samples});
}

void rtk_app_feed_sound(rtk_app *app) {
    enum { LEAD = RTK_SAMPLE_RATE / 20 }; /* enough to last through a slow frame */
    const rtk_platform *platform = app->desc.platform;
    if (!platform->sound || !(app->desc.effect || app->has_sound) || app->is_silent) return;
    rtk_loops_hold(&app->loops, app->run.timeline, app->run.tick_rate, &app->mixer);
    rtk_mixer_end_frame(&app->mixer);

    float samples[2 * LEAD];
    size_t waiting;
    rtk_error problem;
    app->is_silent =
        !platform->sound(app->window, NULL, 0, &waiting, &problem) ||
        !platform->sound(app->window, samples,
                         rtk_mixer_mix(&app->mixer, samples, LEAD - RTK_MIN(waiting, (size_t)LEAD)), &waiting,
                         &problem);
    if (app->is_silent) rtk_report(&app->run.reporter, &problem);
}
