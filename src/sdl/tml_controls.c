/* The media controls, speaking TML's protocol. */
#include "app/bar.h"
#include "sdl/tml_loop.h"

#include <stdio.h>

static void note_window(rtk_tml *loop, const SDL_Event *event) {
    if (loop->titled_window || loop->painter.renderer) return;
    SDL_Window *window = event && event->type == SDL_KEYDOWN ? SDL_GetWindowFromID(event->key.windowID)
                                                             : SDL_GetKeyboardFocus();
    if (!window) window = SDL_GetMouseFocus();
    if (!window) return;
    loop->titled_window = SDL_GetWindowID(window);
    SDL_utf8strlcpy(loop->title, SDL_GetWindowTitle(window), sizeof loop->title);
}

void rtk_tml_restore_title(rtk_tml *loop) {
    SDL_Window *window = loop->titled_window ? SDL_GetWindowFromID(loop->titled_window) : NULL;
    if (window) SDL_SetWindowTitle(window, loop->title);
    loop->titled_window = 0;
}

static void show_status_in_title(const rtk_tml *loop) {
    SDL_Window *window = loop->titled_window ? SDL_GetWindowFromID(loop->titled_window) : NULL;
    if (!window) return;
    char position[128], speed[16], title[512];
    rtk_controls_position_text(&loop->controls, false, position, sizeof position);
    rtk_controls_speed_text(&loop->controls, speed, sizeof speed);
    snprintf(title, sizeof title, "%s - %s %s  %s  (Left, Right, Space; Enter resumes)", loop->title,
             rtk_controls_mode_name(&loop->controls), speed, position);
    if (strcmp(title, SDL_GetWindowTitle(window)) != 0) SDL_SetWindowTitle(window, title);
}

static bool is_press(const rtk_input *input, rtk_key key) {
    return input->type == RTK_INPUT_KEY && input->key == key && input->down && !input->repeat;
}

static bool is_pause_key(const rtk_input *input) {
    return is_press(input, RTK_KEY_PAUSE) || is_press(input, RTK_KEY_F8);
}

bool rtk_tml_offer(rtk_tml *loop, const SDL_Event *event) {
    const rtk_input input = rtk_sdl_translate(event, &loop->painter);
    if (loop->painter.renderer)
        rtk_controls_handle(&loop->controls, &input);
    else if (is_pause_key(&input))
        rtk_controls_play(&loop->controls, RTK_STILL);
    loop->controls.wants_resume = false;
    return !rtk_controls_are_live(&loop->controls);
}

/* Where the controls want to be after this frame. */
static int64_t next_tick(rtk_tml *loop, int64_t max, int64_t cur) {
    rtk_controls *controls = &loop->controls;
    const rtk_direction motion = rtk_controls_motion(controls);
    const int64_t due = rtk_pacer_due(&loop->playback, rtk_clock_now(&loop->program.clock), controls->speed);
    const int64_t stride = motion * rtk_controls_affordable(controls, motion, due);
    rtk_pacer_take(&loop->playback, due);
    const int64_t tick =
        controls->target != RTK_NO_TARGET ? controls->target : RTK_CLAMP(cur + stride, 0, max);
    controls->target = RTK_NO_TARGET;
    if (tick == 0 && motion == RTK_BACKWARD && controls->hold == RTK_HOLD_NONE)
        rtk_controls_play(controls, RTK_STILL);
    return tick;
}

int rtk_tml_travel(SDL_Event *event, int max, int cur, int *ret) {
    rtk_tml *loop = rtk_tml_current();
    if (!loop || !loop->run.timeline) return TML_RET_NONE;
    rtk_controls *controls = &loop->controls;
    note_window(loop, event);
    rtk_controls_note_arrival(controls);
    if (event) {
        const rtk_input input = rtk_sdl_translate(event, &loop->painter);
        if (!rtk_controls_handle(controls, &input) && controls->has_default_keys &&
            (is_press(&input, RTK_KEY_ESCAPE) || is_pause_key(&input)))
            rtk_controls_press(controls, RTK_CONTROL_RESUME);
        loop->undrawn |= loop->painter.renderer && input.type != RTK_INPUT_OTHER;
        if (input.type == RTK_INPUT_QUIT) return TML_RET_QUIT;
    }
    if (controls->target == RTK_NO_TARGET && rtk_controls_are_live(controls)) return TML_RET_REC;
    if (event) return TML_RET_NONE;
    show_status_in_title(loop);
    const bool had_target = controls->target != RTK_NO_TARGET;
    *ret = (int)next_tick(loop, loop->run.last_tick > cur ? RTK_MIN(loop->run.last_tick, max) : max, cur);
    return *ret != cur || had_target ? TML_RET_TRV : TML_RET_NONE;
}

void rtk_tml_draw_controls(SDL_Renderer *renderer, const rtk_controls_desc *desc) {
    rtk_tml *loop = rtk_tml_current();
    if (!loop || !loop->run.timeline || !renderer || rtk_run_failed(&loop->run)) return;
    rtk_error *error = &loop->run.error;
    if (!loop->canvas && !rtk_canvas_create(NULL, &loop->canvas, error)) return;
    if (!loop->painter.renderer && desc) rtk_controls_configure(&loop->controls, desc);
    if (renderer != loop->painter.renderer) rtk_painter_free(&loop->painter);
    loop->controls.keys[RTK_CONTROL_INSPECT] = RTK_KEY_NONE;
    loop->painter.renderer = renderer;
    loop->controls.surface = rtk_painter_surface(&loop->painter);
    rtk_canvas_set_size(loop->canvas, loop->controls.surface.size);
    rtk_canvas_clear(loop->canvas);
    rtk_bar_draw(&loop->controls, loop->canvas);
    rtk_mesh mesh;
    if (rtk_canvas_mesh(loop->canvas, &mesh, error) && rtk_painter_draw(&loop->painter, &mesh, error) &&
        loop->screenshot)
        rtk_painter_save(&loop->painter, loop->screenshot, error);
}
