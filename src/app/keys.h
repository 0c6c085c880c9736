/* The state of the keys, as it is and as ticks get to see it. A tick sees at most one change of each
 * key, and later ticks see the rest, so no tap is too short to count. */
#ifndef RETICK_SRC_KEYS_H
#define RETICK_SRC_KEYS_H

#include <retick/input.h>

#include <string.h>

typedef struct {
    bool down[RTK_KEY_COUNT], seen[RTK_KEY_COUNT];
    uint8_t unseen_changes[RTK_KEY_COUNT];
} rtk_keys;

static inline void rtk_keys_set(rtk_keys *keys, rtk_key key, bool down) {
    enum { LONGEST_QUEUE = 4 };
    if ((uint32_t)key >= RTK_KEY_COUNT || keys->down[key] == down) return;
    keys->down[key] = down;
    if (++keys->unseen_changes[key] > LONGEST_QUEUE) keys->unseen_changes[key] -= 2;
}

static inline void rtk_keys_tick(rtk_keys *keys) {
    for (int key = 0; key < RTK_KEY_COUNT; key++) {
        if (!keys->unseen_changes[key]) continue;
        keys->seen[key] = !keys->seen[key];
        keys->unseen_changes[key]--;
    }
}

/* Taps made while no ticks were being made are not for the game. */
static inline void rtk_keys_forget_taps(rtk_keys *keys) {
    memcpy(keys->seen, keys->down, sizeof keys->seen);
    memset(keys->unseen_changes, 0, sizeof keys->unseen_changes);
}

#endif
