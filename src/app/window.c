#include "app/window.h"

#include "base/support.h"
#include "controls/theme.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, UNSEEN_SIZE = 16 };

static bool take_parked(rtk_window *window, const rtk_platform *platform, const rtk_window_desc *desc) {
    rtk_parking *parking = window->parking;
    void *handle = parking ? parking->window : NULL;
    if (!handle || !platform->reuse) return false;
    parking->window = NULL;
    if (!platform->reuse(handle, desc)) {
        platform->close(handle);
        return false;
    }
    window->platform = platform;
    window->handle = handle;
    window->is_typing = parking->is_typing;
    return true;
}

bool rtk_window_open(rtk_window *window, const rtk_app_desc *game, rtk_parking *parking, rtk_error *error) {
    rtk_window_desc desc = {.title = game->title ? game->title : game->name,
                            .width = game->width ? game->width : DEFAULT_WIDTH,
                            .height = game->height ? game->height : DEFAULT_HEIGHT,
                            .fullscreen = game->fullscreen,
                            .offscreen = game->options.headless || rtk_is_trial(parking),
                            .allocator = game->allocator};
    *window = (rtk_window){.background = game->background | 0xffU,
                           .surface = {.size = {(float)desc.width, (float)desc.height}, .density = 1}};
    if (!rtk_canvas_create(&game->allocator, &window->canvas, error) ||
        !rtk_canvas_set_font(window->canvas, game->font, error))
        return false;
    if (!game->platform) return true;

    /* Under a headless --check nobody sees the pixels, nor in a trial. The game still draws a whole view, so
     * that all its drawing code runs, but the platform has only a corner of that to fill. */
    if ((game->options.headless && !game->options.screenshot) || rtk_is_trial(parking))
        desc.width = desc.height = UNSEEN_SIZE;

    if (parking && game->platform->reuse && !desc.offscreen) {
        window->parking = parking;
        desc.allocator = (rtk_allocator){0}; /* the window outlives the game's code */
    }
    if (take_parked(window, game->platform, &desc)) return true;

    void *handle = game->platform->user;
    if (!game->platform->open(&handle, &desc, error)) return false;
    window->platform = game->platform;
    window->handle = handle;
    return true;
}

void rtk_window_close(rtk_window *window) {
    if (window->platform && rtk_is_handed_over(window->parking)) {
        window->parking->window = window->handle;
        window->parking->is_typing = window->is_typing;
    } else if (window->platform) {
        window->platform->close(window->handle);
    }
    rtk_canvas_destroy(window->canvas);
    *window = (rtk_window){0};
}

void rtk_window_set_typing(rtk_window *window, bool is_typing) {
    if (!window->platform || !window->platform->typing || window->is_typing == is_typing) return;
    window->is_typing = is_typing;
    window->platform->typing(window->handle, is_typing);
}

void rtk_window_begin(rtk_window *window) {
    window->surface = window->platform->begin(window->handle, window->background);
}

static rtk_transform centered_in(rtk_box room, rtk_box shown) {
    const rtk_vec2 extent = rtk_vec2_sub(shown.high, shown.low), space = rtk_vec2_sub(room.high, room.low);
    const float scale = rtk_minf(space.x / extent.x, space.y / extent.y);
    const rtk_vec2 spare = rtk_vec2_step(space, extent, -scale),
                   corner = rtk_vec2_step(room.low, spare, 0.5f);
    return (rtk_transform){.viewport = {corner, rtk_vec2_step(corner, extent, scale)},
                           .origin = rtk_vec2_step(corner, shown.low, -scale),
                           .scale = scale};
}

void rtk_window_fit(rtk_window *window, rtk_box shown, rtk_box room) {
    const bool is_in_pixels = !(shown.high.x > shown.low.x && shown.high.y > shown.low.y);
    window->room = room;
    window->shown = is_in_pixels ? (rtk_box){{0, 0}, rtk_vec2_sub(room.high, room.low)} : shown;
    window->transform = is_in_pixels ? (rtk_transform){room, room.low, 1} : centered_in(room, shown);

    rtk_canvas_set_size(window->canvas, window->surface.size);
    rtk_canvas_clear(window->canvas);
    rtk_canvas_transform(window->canvas, window->transform.origin, window->transform.scale);
}

void rtk_window_draw_margins(const rtk_window *window) {
    /* A game that draws through its platform, and not on the canvas, has the whole window. */
    if (rtk_canvas_is_empty(window->canvas)) return;
    const rtk_box room = window->room, viewport = window->transform.viewport;
    const rtk_box margins[] = {{room.low, {room.high.x, viewport.low.y}},
                               {{room.low.x, viewport.high.y}, room.high},
                               {room.low, {viewport.low.x, room.high.y}},
                               {{viewport.high.x, room.low.y}, room.high}};
    rtk_canvas_transform(window->canvas, (rtk_vec2){0, 0}, 1);
    for (size_t i = 0; i < RTK_COUNT(margins); i++)
        rtk_canvas_box(window->canvas, margins[i], 0, window->background);
}

bool rtk_window_present(const rtk_window *window, const char *screenshot, rtk_error *error) {
    const rtk_platform *platform = window->platform;
    rtk_mesh mesh;
    if (!rtk_canvas_mesh(window->canvas, &mesh, error) || !platform->draw(window->handle, &mesh, error) ||
        (screenshot && !platform->save(window->handle, screenshot, error)))
        return false;
    platform->present(window->handle);
    return true;
}

void rtk_window_show_progress(rtk_window *window, float share) {
    const rtk_box design = {{0, 0}, {640, 360}}, bar = {{160, 186}, {480, 194}};
    const rtk_box done = {bar.low, {bar.low.x + share * (bar.high.x - bar.low.x), bar.high.y}};
    rtk_window_begin(window);
    rtk_window_fit(window, design, (rtk_box){{0, 0}, window->surface.size});

    rtk_canvas *canvas = window->canvas;
    rtk_canvas_box(canvas, (rtk_box){{144, 150}, {496, 210}}, 0, RTK_COLOR_PANEL);
    rtk_canvas_text(canvas, (rtk_vec2){bar.low.x, 170}, 12, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "Loading, %d%%",
                    (int)(100 * share));
    rtk_canvas_box(canvas, bar, 0, RTK_COLOR_RAISED);
    rtk_canvas_box(canvas, done, 0, RTK_COLOR_ACCENT);

    /* The next frame of the game reports a window that cannot draw. */
    rtk_window_present(window, NULL, NULL);
}
