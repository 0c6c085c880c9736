/* Two futures in the game's picture: the old one as ghost trails, and the new one beside it, with a mark
 * where they part. The old one is from before a reload or before a drag. With neither, this takes no time and
 * no memory. */
#ifndef RETICK_SRC_FUTURES_H
#define RETICK_SRC_FUTURES_H

#include <retick/debugger.h>
#include <retick/trails.h>

#include "debugger/budget.h"
#include "state/place.h"

enum { RTK_MOST_DRAWN_TRAILS = 12 };

/* What one entity does in both futures. Either trail may be empty. */
typedef struct {
    rtk_trail ghost, trail;
    int64_t parting; /* the first tick at which they differ, or -1 */
} rtk_trail_pair;

typedef struct {
    rtk_player *player;
    rtk_trails *ghosts;  /* NULL if nothing is shown */
    rtk_trails *trails;  /* of the new future; NULL until they are begun */
    bool is_stale;       /* they must be begun again */
    uint32_t branch;     /* whose future that is */
    int64_t first, last; /* the stretch of both */

    /* Empty unless the ghosts are a drag's. `value` is empty too once the change is in the log. */
    char place[RTK_PLACE_TEXT], value[RTK_VALUE_TEXT];

    /* The selected one, and then those that part first. */
    rtk_trail_pair drawn[RTK_MOST_DRAWN_TRAILS];
    size_t drawn_count;
} rtk_futures;

void rtk_futures_clear(rtk_futures *futures);
/* Takes the ghosts, which may be NULL, and compares them with the active branch. */
void rtk_futures_show(rtk_futures *futures, rtk_trails *ghosts);

/* Makes the future from the present tick the old one, before `place` is changed. */
bool rtk_futures_begin_change(rtk_futures *futures, const char *place, rtk_error *error);
/* The new future is what that value would lead to. */
void rtk_futures_try(rtk_futures *futures, const char *value);
/* The new future is that of the active branch, which has just been made with the change. */
void rtk_futures_keep_change(rtk_futures *futures);

/* Simulates within the budget, if there is anything left to do. It fails if the simulation does. */
bool rtk_futures_work(rtk_futures *futures, rtk_budget *budget, rtk_error *error);
/* Only within `area`. The canvas must be in pixels, and `unit` is that of the design. */
void rtk_futures_draw(const rtk_futures *futures, const rtk_view *view, rtk_box area, float unit,
                      rtk_canvas *canvas);

#endif
