#include "sdl/pads.h"

/* In both SDLs the axes are x and y of each stick and then the triggers, and the buttons are in our order. */
enum { FIRST_TRIGGER = 4, AXIS_COUNT = 6 };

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

/* A pad that is known already, or for which there is no number left, is closed again. */
static void plug_in(rtk_pads *pads, const SDL_Event *event) {
    void *device = SDL_OpenGamepad(event->gdevice.which);
    if (!device) return;

    const uint32_t free_number = number_of(pads, NULL);
    const bool is_new = number_of(pads, device) == RTK_MAX_PADS;
    if (is_new && free_number < RTK_MAX_PADS)
        pads->pads[free_number] = (rtk_sdl_pad){.device = device};
    else
        SDL_CloseGamepad(device);
}

/* Before it says that a pad is gone, SDL lets go of its buttons and centres its sticks. */
static void unplug(rtk_pads *pads, const SDL_Event *event) {
    const uint32_t number = number_by_id(pads, event->gdevice.which);
    if (number == RTK_MAX_PADS) return;
    SDL_CloseGamepad(pads->pads[number].device);
    pads->pads[number].device = NULL;
}

static rtk_input button_input(uint32_t number, int button, bool is_down) {
    return (rtk_input){
        .type = RTK_INPUT_KEY, .pad = number, .key = RTK_PAD_KEY(number, button), .down = is_down};
}

static void move_stick(rtk_sdl_pad *pad, uint32_t number, int axis, float value, rtk_input *input) {
    const rtk_stick stick = (rtk_stick)(axis / 2);
    rtk_vec2 *tilt = &pad->sticks[stick];
    *(axis % 2 ? &tilt->y : &tilt->x) = value;
    *input = (rtk_input){.type = RTK_INPUT_STICK, .pad = number, .stick = stick, .tilt = *tilt};
}

/* There are two thresholds, so that a trigger that is held half way does not chatter. */
static void move_trigger(rtk_sdl_pad *pad, uint32_t number, int trigger, float value, rtk_input *input) {
    const bool was_down = pad->is_trigger_down[trigger];
    const bool is_down = was_down ? value > 0.3f : value >= 0.5f;
    pad->is_trigger_down[trigger] = is_down;
    if (is_down != was_down) *input = button_input(number, RTK_PAD_LEFT_TRIGGER + trigger, is_down);
}

static void move_axis(rtk_pads *pads, const SDL_Event *event, rtk_input *input) {
    const uint32_t number = number_by_id(pads, event->gaxis.which);
    const int axis = event->gaxis.axis;
    if (number == RTK_MAX_PADS || axis >= AXIS_COUNT) return;

    const float value = rtk_maxf(-1, (float)event->gaxis.value / INT16_MAX);
    if (axis < FIRST_TRIGGER)
        move_stick(&pads->pads[number], number, axis, value, input);
    else
        move_trigger(&pads->pads[number], number, axis - FIRST_TRIGGER, value, input);
}

static void press_or_release(const rtk_pads *pads, const SDL_Event *event, rtk_input *input) {
    const uint32_t number = number_by_id(pads, event->gbutton.which);
    if (number == RTK_MAX_PADS || event->gbutton.button >= RTK_PAD_LEFT_TRIGGER) return;
    *input = button_input(number, event->gbutton.button, event->type == SDL_EVENT_GAMEPAD_BUTTON_DOWN);
}

void rtk_pads_translate(rtk_pads *pads, const SDL_Event *event, rtk_input *input) {
    switch (event->type) {
    case SDL_EVENT_GAMEPAD_ADDED: plug_in(pads, event); break;
    case SDL_EVENT_GAMEPAD_REMOVED: unplug(pads, event); break;
    case SDL_EVENT_GAMEPAD_AXIS_MOTION: move_axis(pads, event, input); break;
    case SDL_EVENT_GAMEPAD_BUTTON_DOWN:
    case SDL_EVENT_GAMEPAD_BUTTON_UP: press_or_release(pads, event, input); break;
    default: break;
    }
    input->native = event;
}
