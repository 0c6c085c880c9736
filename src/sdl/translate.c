/* SDL's events as Retick's input. */
#include "sdl/sdl.h"

#if RTK_SDL == 2
#define SDL_EVENT_QUIT SDL_QUIT
#define SDL_EVENT_MOUSE_WHEEL SDL_MOUSEWHEEL
#define SDL_EVENT_TEXT_INPUT SDL_TEXTINPUT
#define SDL_EVENT_RENDER_DEVICE_RESET SDL_RENDER_DEVICE_RESET
#define SDL_EVENT_KEY_DOWN SDL_KEYDOWN
#define SDL_EVENT_KEY_UP SDL_KEYUP
#define SDL_EVENT_MOUSE_MOTION SDL_MOUSEMOTION
#define SDL_EVENT_MOUSE_BUTTON_DOWN SDL_MOUSEBUTTONDOWN
#define SDL_EVENT_MOUSE_BUTTON_UP SDL_MOUSEBUTTONUP
#endif

static rtk_vec2 to_pixels(const rtk_painter *painter, float x, float y) {
    SDL_Renderer *renderer = painter->renderer;
    SDL_Window *window = renderer ? SDL_GetRenderWindow(renderer) : NULL;
    int width = 0, height = 0;
    if (!window) return (rtk_vec2){x, y};
#if RTK_SDL == 2
    /* SDL2 has already put the event into the game's logical size, if it has one. */
    SDL_RenderGetLogicalSize(renderer, &width, &height);
    if (width) {
        SDL_RenderLogicalToWindow(renderer, x, y, &width, &height);
        x = (float)width;
        y = (float)height;
    }
#endif
    SDL_GetWindowSize(window, &width, &height);
    const float density = width ? rtk_painter_output_size(painter).x / (float)width : 1;
    return (rtk_vec2){x * density, y * density};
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

static rtk_input button_input(const SDL_Event *event, const rtk_painter *painter) {
    const int button = event->button.button;
    if (button < SDL_BUTTON_LEFT || button > SDL_BUTTON_RIGHT) return (rtk_input){.type = RTK_INPUT_OTHER};
    return (rtk_input){.type = RTK_INPUT_KEY,
                       .key = (rtk_key)(RTK_KEY_MOUSE_LEFT + button - SDL_BUTTON_LEFT),
                       .down = event->type == SDL_EVENT_MOUSE_BUTTON_DOWN,
                       .pointer = to_pixels(painter, (float)event->button.x, (float)event->button.y)};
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

rtk_input rtk_sdl_translate(const SDL_Event *event, rtk_painter *painter) {
    rtk_input input = {.type = RTK_INPUT_OTHER};
    switch (event->type) {
    case SDL_EVENT_QUIT: input.type = RTK_INPUT_QUIT; break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP: input = key_input(event); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP: input = button_input(event, painter); break;
    case SDL_EVENT_MOUSE_MOTION:
        input.type = RTK_INPUT_MOTION;
        input.pointer = to_pixels(painter, (float)event->motion.x, (float)event->motion.y);
        break;
    case SDL_EVENT_MOUSE_WHEEL:
        input = (rtk_input){.type = RTK_INPUT_WHEEL, .wheel = wheel_notches(event)};
        break;
    case SDL_EVENT_RENDER_DEVICE_RESET:
        rtk_painter_free(painter);
        input.type = RTK_INPUT_EXPOSE;
        break;
    case SDL_EVENT_TEXT_INPUT: input = (rtk_input){.type = RTK_INPUT_TEXT, .text = event->text.text}; break;
    default: input.type = window_input(event); break;
    }
    input.native = event;
    return input;
}
