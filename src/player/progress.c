#include "player/progress.h"

#include "base/support.h"

#define FIRST_LINE_NS RTK_SECOND
#define NEXT_LINE_NS (3 * RTK_SECOND)

void rtk_wait_report(rtk_wait *wait, float share) {
    const int64_t now = rtk_clock_now(&wait->game->clock);
    if (!wait->has_begun) wait->next_line_at = now + FIRST_LINE_NS;
    wait->has_begun = true;
    if (now < wait->next_line_at) return;

    wait->next_line_at = now + NEXT_LINE_NS;
    rtk_tell(&wait->game->reporter, RTK_OK, "replaying the game's past, %d%%", (int)(100 * share));
}

bool rtk_wait_show(rtk_wait *wait, float share) {
    const rtk_player_desc *game = wait->game;
    if (game->progress) return game->progress(game->user, share);
    rtk_wait_report(wait, share);
    return true;
}

static bool show_steps(void *wait, int64_t done, int64_t total) {
    return rtk_wait_show(wait, total ? (float)done / (float)total : 1);
}

rtk_progress rtk_wait_progress(rtk_wait *wait) { return (rtk_progress){show_steps, wait}; }
