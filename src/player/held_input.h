/* Held input: what each person at this machine is doing, turned into an event whenever that changes. */
#ifndef RETICK_SRC_HELD_INPUT_H
#define RETICK_SRC_HELD_INPUT_H

#include "player/random_input.h"

#include <retick/player.h>

typedef struct {
    const rtk_player_desc *game;
    uint32_t event_type;
    /* One for each local player, two to work in, and for each the one that its `random` has got to. NULL if
     * the game has no held input. */
    uint8_t *values;
    rtk_random_input random[RTK_MAX_PLAYERS];
    bool is_in_force[RTK_MAX_PLAYERS]; /* the timeline has that player's value */
} rtk_held_input;

/* Free it even if this fails. */
bool rtk_held_input_init(rtk_held_input *held, const rtk_player_desc *game, const rtk_sim *sim,
                         rtk_error *error);
void rtk_held_input_free(rtk_held_input *held);

/* Asks the game, its bot or random input. True if `event` is to be recorded; its payload lasts until that
 * player's next sample. */
bool rtk_held_input_sample(rtk_held_input *held, uint32_t local_player, uint32_t source, uint64_t seed,
                           int64_t tick, rtk_event *event);
/* After a travel, when the timeline may have any values in force. */
void rtk_held_input_forget(rtk_held_input *held);

#endif
