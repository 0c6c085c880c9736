/* SDL's events as Retick's input. */
#include "sdl/sdl.h"

#if RTK_SDL == 2
#define SDL_EVENT_QUIT SDL_QUIT
#define SDL_EVENT_MOUSE_WHEEL SDL_MOUSEWHEEL
#define SDL_EVENT_TEXT_INPUT SDL_TEXTINPUT
#define SDL_EVENT_KEY_DOWN SDL_KEYDOWN
#define SDL_EVENT_KEY_UP SDL_KEYUP
#define SDL_EVENT_MOUSE_MOTION SDL_MOUSEMOTION
#define SDL_EVENT_MOUSE_BUTTON_DOWN SDL_MOUSEBUTTONDOWN
#define SDL_EVENT_MOUSE_BUTTON_UP SDL_MOUSEBUTTONUP
#endif

static rtk_vec2 to_pixels(SDL_Renderer *renderer, float x, float y) {
    SDL_Window *window = renderer ? SDL_GetRenderWindow(renderer) : NULL;
    int width = 0, height = 0, pixels_wide = 0, pixels_high = 0;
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
    SDL_GetRenderOutputSize(renderer, &pixels_wide, &pixels_high);
    const float density = width ? (float)pixels_wide / (float)width : 1;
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

static rtk_input button_input(const SDL_Event *event, SDL_Renderer *renderer) {
    const int button = event->button.button;
    if (button < SDL_BUTTON_LEFT || button > SDL_BUTTON_RIGHT) return (rtk_input){.type = RTK_INPUT_OTHER};
    return (rtk_input){.type = RTK_INPUT_KEY,
                       .key = (rtk_key)(RTK_KEY_MOUSE_LEFT + button - SDL_BUTTON_LEFT),
                       .down = event->type == SDL_EVENT_MOUSE_BUTTON_DOWN,
                       .pointer = to_pixels(renderer, (float)event->button.x, (float)event->button.y)};
}

rtk_input rtk_sdl_translate(const SDL_Event *event, SDL_Renderer *renderer) {
    rtk_input input = {.type = RTK_INPUT_OTHER};
    switch (event->type) {
    case SDL_EVENT_QUIT: input.type = RTK_INPUT_QUIT; break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP: input = key_input(event); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP: input = button_input(event, renderer); break;
    case SDL_EVENT_MOUSE_MOTION:
        input.type = RTK_INPUT_MOTION;
        input.pointer = to_pixels(renderer, (float)event->motion.x, (float)event->motion.y);
        break;
    case SDL_EVENT_MOUSE_WHEEL:
        input = (rtk_input){.type = RTK_INPUT_WHEEL, .wheel = (float)event->wheel.y};
        break;
    case SDL_EVENT_TEXT_INPUT: input = (rtk_input){.type = RTK_INPUT_TEXT, .text = event->text.text}; break;
    default: input.type = window_input(event); break;
    }
    input.native = event;
    return input;
}
