/* The Stats page: the match, what history takes, and the time of each system and handler. */
#ifndef RETICK_SRC_STATS_PAGE_H
#define RETICK_SRC_STATS_PAGE_H

#include <retick/player.h>

#include "debugger/widgets.h"
#include "inspect/profile.h"

typedef struct {
    rtk_profile *profile;
    int64_t timed_ticks; /* since the page was last drawn */
    rtk_scroll scroll;
} rtk_stats_page;

void rtk_stats_page_draw(rtk_stats_page *page, const rtk_ui *ui, rtk_box box, const rtk_player *player);

#endif
