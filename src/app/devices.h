/* The state of the keys, the sticks and the pointer, as it is and as ticks get to see it. A tick sees at most
 * one change of each key, and later ticks see the rest, so no tap is too short to count. */
#ifndef RETICK_SRC_DEVICES_H
#define RETICK_SRC_DEVICES_H

#include <retick/input.h>

typedef struct {
    bool is_down[RTK_KEY_COUNT];
    bool is_down_for_tick[RTK_KEY_COUNT];
    uint8_t unseen_changes[RTK_KEY_COUNT];
    rtk_vec2 sticks[RTK_MAX_PADS][RTK_STICK_COUNT];
    bool has_pointer; /* it is in the window */
    rtk_vec2 pointer; /* in pixels */
} rtk_devices;

/* Follows the pointer and the sticks, which move whoever the input is for. */
void rtk_devices_track(rtk_devices *devices, const rtk_input *input);
void rtk_devices_set_key(rtk_devices *devices, rtk_key key, bool is_down);

/* Before a tick: shows it the next change of each key. */
void rtk_devices_next_tick(rtk_devices *devices);
/* Taps made while no ticks were being made are not for the game. */
void rtk_devices_forget_taps(rtk_devices *devices);

/* As rtk_app_stick(). */
rtk_vec2 rtk_devices_stick(const rtk_devices *devices, uint32_t pad, rtk_stick stick);

#endif
