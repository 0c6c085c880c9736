/* SDL's events as Retick's input. An rtk_key has the value of SDL's scancode, so keys need no table. */
#include <retick/sdl_backend.h>

#include "sdl/window.h"

/* SDL2 has put the pointer into the renderer's logical size, if the game has set one. This undoes that. */
static rtk_vec2 to_points(SDL_Renderer *renderer, rtk_vec2 pointer) {
#if RTK_SDL == 2
    int logical_width = 0, logical_height = 0;
    SDL_RenderGetLogicalSize(renderer, &logical_width, &logical_height);
    if (logical_width) {
        int x = 0, y = 0;
        SDL_RenderLogicalToWindow(renderer, pointer.x, pointer.y, &x, &y);
        return (rtk_vec2){(float)x, (float)y};
    }
#else
    (void)renderer;
#endif
    return pointer;
}

static rtk_vec2 to_pixels(const rtk_sdl_painter *painter, Uint32 window_id, rtk_vec2 pointer) {
    SDL_Renderer *renderer = painter ? painter->renderer : NULL;
    SDL_Window *window = renderer ? SDL_GetRenderWindow(renderer) : SDL_GetWindowFromID(window_id);
    if (!window) return pointer;

    const rtk_view view = renderer ? rtk_sdl_painter_view(painter) : rtk_sdl_window_view(window);
    const rtk_vec2 points = renderer ? to_points(renderer, pointer) : pointer;
    return rtk_vec2_scale(points, rtk_sdl_pixels_per_point(window, view.size.x));
}

static rtk_input_type window_input(const SDL_Event *event) {
#if RTK_SDL == 3
    const uint32_t what = event->type;
    if (what == SDL_EVENT_WINDOW_EXPOSED || what == SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED)
        return RTK_INPUT_EXPOSE;
    return what == SDL_EVENT_WINDOW_MOUSE_LEAVE ? RTK_INPUT_LEAVE : RTK_INPUT_OTHER;
#else
    const uint32_t what = event->type == SDL_WINDOWEVENT ? event->window.event : SDL_WINDOWEVENT_NONE;
    if (what == SDL_WINDOWEVENT_EXPOSED || what == SDL_WINDOWEVENT_SIZE_CHANGED) return RTK_INPUT_EXPOSE;
    return what == SDL_WINDOWEVENT_LEAVE ? RTK_INPUT_LEAVE : RTK_INPUT_OTHER;
#endif
}

static rtk_input key_input(const SDL_Event *event) {
#if RTK_SDL == 3
    const SDL_Scancode code = event->key.scancode;
#else
    const SDL_Scancode code = event->key.keysym.scancode;
#endif
    if (code < SDL_SCANCODE_A || (int)code >= RTK_KEY_MOUSE_LEFT) return (rtk_input){.type = RTK_INPUT_OTHER};
    return (rtk_input){.type = RTK_INPUT_KEY,
                       .key = (rtk_key)code,
                       .down = event->type == SDL_EVENT_KEY_DOWN,
                       .repeat = event->key.repeat};
}

static rtk_input button_input(const SDL_Event *event, const rtk_sdl_painter *painter) {
    const int button = event->button.button;
    if (button < SDL_BUTTON_LEFT || button > SDL_BUTTON_RIGHT) return (rtk_input){.type = RTK_INPUT_OTHER};
    return (rtk_input){.type = RTK_INPUT_KEY,
                       .key = (rtk_key)(RTK_KEY_MOUSE_LEFT + button - SDL_BUTTON_LEFT),
                       .down = event->type == SDL_EVENT_MOUSE_BUTTON_DOWN,
                       .pointer = to_pixels(painter, event->button.windowID,
                                            (rtk_vec2){(float)event->button.x, (float)event->button.y})};
}

/* With the fractions that a touchpad gives, and in the direction that the user has chosen for scrolling. */
static float wheel_notches(const SDL_Event *event) {
#if RTK_SDL == 3
    return event->wheel.y;
#else
    return event->wheel.preciseY;
#endif
}

uint32_t rtk_sdl_key_character(rtk_key key) {
    if (key < RTK_KEY_A || key >= RTK_KEY_MOUSE_LEFT) return 0;
#if RTK_SDL == 3
    const uint32_t code = SDL_GetKeyFromScancode((SDL_Scancode)key, SDL_KMOD_NONE, false);
#else
    const uint32_t code = (uint32_t)SDL_GetKeyFromScancode((SDL_Scancode)key);
#endif
    /* Beyond Unicode lie the codes of keys that type nothing. */
    return code <= 0x10ffff ? code : 0;
}

rtk_input rtk_sdl_translate(const SDL_Event *event, rtk_sdl_painter *painter) {
    rtk_input input = {.type = RTK_INPUT_OTHER};
    switch (event->type) {
    case SDL_EVENT_QUIT: input.type = RTK_INPUT_QUIT; break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP: input = key_input(event); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP: input = button_input(event, painter); break;
    case SDL_EVENT_MOUSE_MOTION:
        input.type = RTK_INPUT_MOTION;
        input.pointer = to_pixels(painter, event->motion.windowID,
                                  (rtk_vec2){(float)event->motion.x, (float)event->motion.y});
        break;
    case SDL_EVENT_MOUSE_WHEEL:
        input = (rtk_input){.type = RTK_INPUT_WHEEL, .wheel = wheel_notches(event)};
        break;
    case SDL_EVENT_RENDER_DEVICE_RESET:
        if (painter) rtk_sdl_painter_free(painter);
        input.type = RTK_INPUT_EXPOSE;
        break;
    case SDL_EVENT_TEXT_INPUT: input = (rtk_input){.type = RTK_INPUT_TEXT, .text = event->text.text}; break;
    default: input.type = window_input(event); break;
    }
    input.native = event;
    return input;
}
