/* Showing how far the replay of a heap's past has got, while the user waits for it. */
#ifndef RETICK_SRC_PLAYER_PROGRESS_H
#define RETICK_SRC_PLAYER_PROGRESS_H

#include <retick/player.h>

/* Of one replay. */
typedef struct {
    const rtk_player_desc *game;
    bool has_begun;
    int64_t next_line_at;
} rtk_wait;

static inline rtk_wait rtk_wait_of(const rtk_player_desc *game) { return (rtk_wait){.game = game}; }

/* Gives the reporter a line after the first second, and then now and again. */
void rtk_wait_report(rtk_wait *wait, float share);
/* The same, unless the game has a `progress` of its own. False if that gives up. */
bool rtk_wait_show(rtk_wait *wait, float share);
/* For a load, during which `wait` must stay in place. */
rtk_progress rtk_wait_progress(rtk_wait *wait);

#endif
