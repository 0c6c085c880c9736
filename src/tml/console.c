#include "tml/console.h"

#include "controls/status_text.h"
#include "debugger/debugger.h"
#include "player/attachment.h"

#include <stdio.h>

enum { WINDOW_WIDTH = 900, WINDOW_HEIGHT = 640 };

#define WINDOW_COLOR 0x101216ffU

/* Where to note a failure: NULL if there is one already. */
static rtk_error *failure_of(rtk_console *console) {
    return console->failure.status == RTK_OK ? &console->failure : NULL;
}

static void make_debugger(rtk_console *console, const rtk_controls_desc *controls) {
    const bool is_remade = console->debugger != NULL, was_open = rtk_console_is_inspecting(console);
    rtk_debugger_desc desc = {.key_character = rtk_sdl_key_character,
                              .fills_view = !console->is_on_programs_renderer};
    if (controls) desc.controls = *controls;
    console->has_usual_keys = !desc.controls.no_default_keys;

    rtk_debugger_destroy(console->debugger);
    if (rtk_debugger_create(console->player, &desc, &console->debugger, failure_of(console)) && is_remade)
        rtk_debugger_open(console->debugger, was_open);
}

void rtk_console_start(rtk_console *console) {
    if (!console->debugger) make_debugger(console, NULL);
}

bool rtk_console_is_inspecting(const rtk_console *console) {
    return console->debugger && rtk_debugger_is_open(console->debugger);
}

/* The title. */

static void find_programs_window(rtk_console *console, const SDL_Event *event) {
    if (console->titled_window || console->is_on_programs_renderer) return;
    SDL_Window *window = event && event->type == SDL_KEYDOWN ? SDL_GetWindowFromID(event->key.windowID)
                                                             : SDL_GetKeyboardFocus();
    if (!window) window = SDL_GetMouseFocus();
    if (!window || window == console->second_window) return;
    console->titled_window = SDL_GetWindowID(window);
    SDL_utf8strlcpy(console->title, SDL_GetWindowTitle(window), sizeof console->title);
}

static SDL_Window *titled_window(const rtk_console *console) {
    return console->titled_window ? SDL_GetWindowFromID(console->titled_window) : NULL;
}

void rtk_console_show_status(rtk_console *console) {
    find_programs_window(console, NULL);
    SDL_Window *window = titled_window(console);
    if (!window) return;

    const rtk_status_text status = rtk_status_text_of(console->player);
    char title[640];
    snprintf(title, sizeof title, "%s - %s %s  %s  (Left, Right, Space; F1 inspects; Enter resumes)",
             console->title, status.mode, status.speed, status.position);
    if (strcmp(title, SDL_GetWindowTitle(window)) != 0) SDL_SetWindowTitle(window, title);
}

void rtk_console_restore_title(rtk_console *console) {
    SDL_Window *window = titled_window(console);
    if (window) SDL_SetWindowTitle(window, console->title);
    console->titled_window = 0;
}

/* Drawing. */

static void draw_debugger(rtk_console *console) {
    const rtk_view view = rtk_sdl_painter_view(&console->painter);
    if (rtk_sdl_painter_draw(&console->painter, rtk_debugger_mesh(console->debugger, &view),
                             failure_of(console)) &&
        console->screenshot)
        rtk_sdl_painter_save(&console->painter, console->screenshot, failure_of(console));
}

static void close_window(rtk_console *console) {
    if (!console->second_window) return;
    rtk_sdl_painter_free(&console->painter);
    if (console->painter.renderer) SDL_DestroyRenderer(console->painter.renderer);
    SDL_DestroyWindow(console->second_window);
    console->painter.renderer = NULL;
    console->second_window = NULL;
}

static bool open_window(rtk_console *console) {
    console->second_window =
        SDL_CreateWindow("Retick", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, WINDOW_WIDTH,
                         WINDOW_HEIGHT, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (console->second_window) console->painter.renderer = SDL_CreateRenderer(console->second_window, -1, 0);
    return console->painter.renderer != NULL;
}

static void draw_window(rtk_console *console) {
    if (!console->second_window && !open_window(console)) {
        rtk_tell(&rtk_player_get_desc(console->player)->reporter, RTK_ERROR_SYSTEM,
                 "cannot open the debugger's window: %s", SDL_GetError());
        rtk_debugger_open(console->debugger, false);
        return;
    }
    rtk_sdl_painter_clear(&console->painter, WINDOW_COLOR);
    draw_debugger(console);
    SDL_RenderPresent(console->painter.renderer);
}

void rtk_console_tend_window(rtk_console *console) {
    const bool is_wanted = !console->is_on_programs_renderer && rtk_console_is_inspecting(console);
    if (!is_wanted && !console->second_window) return;

    /* A renderer makes its own OpenGL context current, and the program may have one too. */
    SDL_Window *programs_window = SDL_GL_GetCurrentWindow();
    SDL_GLContext programs_context =
        programs_window == console->second_window ? NULL : SDL_GL_GetCurrentContext();
    (is_wanted ? draw_window : close_window)(console);
    if (programs_context) SDL_GL_MakeCurrent(programs_window, programs_context);
}

void rtk_console_draw_on(rtk_console *console, SDL_Renderer *renderer, const rtk_controls_desc *desc) {
    if (!console->is_on_programs_renderer) {
        close_window(console);
        rtk_console_restore_title(console);
        console->is_on_programs_renderer = true;
        make_debugger(console, desc);
    }
    if (renderer != console->painter.renderer) rtk_sdl_painter_free(&console->painter);
    console->painter.renderer = renderer;
    if (console->debugger) draw_debugger(console);
}

void rtk_console_work(rtk_console *console) {
    if (console->debugger) rtk_debugger_work(console->debugger);
}

void rtk_console_free(rtk_console *console) {
    if (console->debugger) rtk_debugger_open(console->debugger, false);
    rtk_console_tend_window(console);
    rtk_console_restore_title(console);
    rtk_sdl_painter_free(&console->painter);
    rtk_debugger_destroy(console->debugger);
}

/* Input. */

static bool is_press(const rtk_input *input, rtk_key key) {
    return input->type == RTK_INPUT_KEY && input->key == key && input->down && !input->repeat;
}

static bool is_pause_key(const rtk_input *input) {
    return is_press(input, RTK_KEY_PAUSE) || is_press(input, RTK_KEY_F8);
}

/* 0 for an event that belongs to no window. All the others have the id in the same place. */
static uint32_t window_of(const SDL_Event *event) {
    const bool has_window = event->type == SDL_WINDOWEVENT ||
                            (event->type >= SDL_KEYDOWN && event->type <= SDL_TEXTINPUT) ||
                            (event->type >= SDL_MOUSEMOTION && event->type <= SDL_MOUSEWHEEL);
    return has_window ? event->window.windowID : 0;
}

static bool intercept_for_window(rtk_console *console, const SDL_Event *event) {
    const bool is_ours = window_of(event) == SDL_GetWindowID(console->second_window);
    if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_CLOSE) {
        rtk_debugger_open(console->debugger, false);
        /* SDL says this only on closing the last window, which the program's would otherwise have been. */
        if (!is_ours) SDL_PushEvent(&(SDL_Event){.type = SDL_QUIT});
    }
    if (!is_ours) return false;
    const rtk_input input = rtk_sdl_translate(event, &console->painter);
    rtk_debugger_handle(console->debugger, &input);
    return true;
}

bool rtk_console_intercept(rtk_console *console, const SDL_Event *event) {
    if (console->second_window) return intercept_for_window(console, event);
    if (!rtk_console_is_inspecting(console)) return false;
    const rtk_input input = rtk_sdl_translate(event, &console->painter);
    return rtk_debugger_handle_overlay(console->debugger, &input);
}

bool rtk_console_handle(rtk_console *console, const SDL_Event *event) {
    const rtk_input input = rtk_sdl_translate(event, &console->painter);
    const bool is_pointer =
        input.type == RTK_INPUT_MOTION || (input.type == RTK_INPUT_KEY && input.key >= RTK_KEY_MOUSE_LEFT);
    find_programs_window(console, event);
    if (!console->debugger || (is_pointer && !console->is_on_programs_renderer)) return false;
    if (rtk_debugger_handle_controls(console->debugger, &input)) return true;

    const bool resumes =
        console->has_usual_keys && (is_press(&input, RTK_KEY_ESCAPE) || is_pause_key(&input));
    if (resumes) rtk_player_resume(console->player);
    return resumes;
}

void rtk_console_offer(rtk_console *console, const SDL_Event *event) {
    const rtk_input input = rtk_sdl_translate(event, &console->painter);
    if (console->is_on_programs_renderer && console->debugger)
        rtk_debugger_handle_controls(console->debugger, &input);
    else if (is_pause_key(&input))
        rtk_player_play(console->player, 0);
}

void rtk_console_offer_inspecting(rtk_console *console, const SDL_Event *event) {
    const rtk_input input = rtk_sdl_translate(event, &console->painter);
    const bool is_release = input.type == RTK_INPUT_KEY && !input.down;
    if (console->debugger &&
        (is_release || is_press(&input, rtk_debugger_key(console->debugger, RTK_CONTROL_INSPECT))))
        rtk_debugger_handle_controls(console->debugger, &input);
}
