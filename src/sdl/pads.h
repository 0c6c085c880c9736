/* SDL's gamepads as Retick's input. Each keeps the lowest number that was free when it was plugged in. */
#ifndef RETICK_SRC_SDL_PADS_H
#define RETICK_SRC_SDL_PADS_H

#include "sdl/compat.h"

typedef struct {
    void *device; /* NULL if the number is free */
    rtk_vec2 sticks[RTK_STICK_COUNT];
    bool is_trigger_down[2];
} rtk_sdl_pad;

typedef struct {
    bool is_open;
    rtk_sdl_pad pads[RTK_MAX_PADS];
} rtk_pads;

/* If SDL cannot do gamepads here, there are simply none. */
void rtk_pads_open(rtk_pads *pads);
void rtk_pads_close(const rtk_pads *pads);
/* Replaces `input` if the event is a gamepad's. */
void rtk_pads_translate(rtk_pads *pads, const SDL_Event *event, rtk_input *input);

#endif
