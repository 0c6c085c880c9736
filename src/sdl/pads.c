/* SDL's gamepads as Retick's input. Each keeps the lowest number that was free when it was plugged in. */
#include "sdl/sdl.h"

#if RTK_SDL == 2
#define SDL_INIT_GAMEPAD SDL_INIT_GAMECONTROLLER
#define SDL_OpenGamepad SDL_GameControllerOpen
#define SDL_CloseGamepad SDL_GameControllerClose
#define SDL_GetGamepadFromID SDL_GameControllerFromInstanceID
#define SDL_EVENT_GAMEPAD_ADDED SDL_CONTROLLERDEVICEADDED
#define SDL_EVENT_GAMEPAD_REMOVED SDL_CONTROLLERDEVICEREMOVED
#define SDL_EVENT_GAMEPAD_AXIS_MOTION SDL_CONTROLLERAXISMOTION
#define SDL_EVENT_GAMEPAD_BUTTON_DOWN SDL_CONTROLLERBUTTONDOWN
#define SDL_EVENT_GAMEPAD_BUTTON_UP SDL_CONTROLLERBUTTONUP
#define gdevice cdevice
#define gaxis caxis
#define gbutton cbutton
#endif

/* In both SDLs the axes are x and y of each stick and then the triggers, and the buttons are in our order. */
enum { FIRST_TRIGGER = 4, AXES = 6 };

void rtk_pads_open(rtk_pads *pads) {
#if RTK_SDL == 2
    /* By default SDL2 reports a Nintendo pad's buttons by their labels, not by their places. */
    SDL_SetHintWithPriority(SDL_HINT_GAMECONTROLLER_USE_BUTTON_LABELS, "0", SDL_HINT_DEFAULT);
#endif
    pads->is_open = RTK_SDL_OK(SDL_InitSubSystem(SDL_INIT_GAMEPAD));
}

void rtk_pads_close(const rtk_pads *pads) {
    for (const rtk_sdl_pad *pad = pads->pads; pad < pads->pads + RTK_MAX_PADS; pad++)
        if (pad->device) SDL_CloseGamepad(pad->device);
    if (pads->is_open) SDL_QuitSubSystem(SDL_INIT_GAMEPAD);
}

/* RTK_MAX_PADS if it is none of ours. */
static uint32_t number_of(const rtk_pads *pads, const void *device) {
    uint32_t number = 0;
    while (number < RTK_MAX_PADS && pads->pads[number].device != device) number++;
    return number;
}

static uint32_t number_by_id(const rtk_pads *pads, SDL_JoystickID id) {
    const void *device = SDL_GetGamepadFromID(id);
    return device ? number_of(pads, device) : RTK_MAX_PADS;
}

static void plug_in(rtk_pads *pads, const SDL_Event *event) {
    void *device = SDL_OpenGamepad(event->gdevice.which);
    const uint32_t number = number_of(pads, NULL);
    if (!device) return;
    if (number < RTK_MAX_PADS && number_of(pads, device) == RTK_MAX_PADS)
        pads->pads[number] = (rtk_sdl_pad){.device = device};
    else
        SDL_CloseGamepad(device);
}

static void move_axis(rtk_sdl_pad *pad, uint32_t number, int axis, float value, rtk_input *input) {
    if (axis < FIRST_TRIGGER) {
        rtk_vec2 *tilt = &pad->sticks[axis / 2];
        *(axis % 2 ? &tilt->y : &tilt->x) = value;
        *input = (rtk_input){
            .type = RTK_INPUT_STICK, .pad = number, .stick = (rtk_stick)(axis / 2), .tilt = *tilt};
        return;
    }
    /* Two thresholds, so that a trigger that is held half way does not chatter. */
    bool *is_down = &pad->triggers[axis - FIRST_TRIGGER];
    if (*is_down ? value > 0.3f : value < 0.5f) return;
    *is_down = !*is_down;
    *input = (rtk_input){.type = RTK_INPUT_KEY,
                         .pad = number,
                         .key = RTK_PAD_KEY(number, RTK_PAD_LEFT_TRIGGER + axis - FIRST_TRIGGER),
                         .down = *is_down};
}

/* Before it says that a pad is gone, SDL lets go of its buttons and centres its sticks. */
void rtk_pads_translate(rtk_pads *pads, const SDL_Event *event, rtk_input *input) {
    uint32_t number;
    switch (event->type) {
    case SDL_EVENT_GAMEPAD_ADDED: plug_in(pads, event); break;
    case SDL_EVENT_GAMEPAD_REMOVED:
        if ((number = number_by_id(pads, event->gdevice.which)) == RTK_MAX_PADS) break;
        SDL_CloseGamepad(pads->pads[number].device);
        pads->pads[number].device = NULL;
        break;
    case SDL_EVENT_GAMEPAD_AXIS_MOTION:
        if ((number = number_by_id(pads, event->gaxis.which)) < RTK_MAX_PADS && event->gaxis.axis < AXES)
            move_axis(&pads->pads[number], number, event->gaxis.axis,
                      rtk_maxf(-1, (float)event->gaxis.value / INT16_MAX), input);
        break;
    case SDL_EVENT_GAMEPAD_BUTTON_DOWN:
    case SDL_EVENT_GAMEPAD_BUTTON_UP:
        if ((number = number_by_id(pads, event->gbutton.which)) < RTK_MAX_PADS &&
            event->gbutton.button < RTK_PAD_LEFT_TRIGGER)
            *input = (rtk_input){.type = RTK_INPUT_KEY,
                                 .pad = number,
                                 .key = RTK_PAD_KEY(number, event->gbutton.button),
                                 .down = event->type == SDL_EVENT_GAMEPAD_BUTTON_DOWN};
        break;
    default: break;
    }
    input->native = event;
}
