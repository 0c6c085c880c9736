/* The Diff page: what differs between a pinned tick and the present, on any branch. */
#ifndef RETICK_SRC_DIFF_PAGE_H
#define RETICK_SRC_DIFF_PAGE_H

#include <retick/inspect.h>

#include "debugger/selection.h"
#include "debugger/widgets.h"
#include "state/snapshot.h"

typedef struct {
    rtk_snapshot pinned, present;
    rtk_time pinned_at;
    uint64_t listed_for; /* stands for the moment that `differences` are of */
    RTK_ARRAY(rtk_difference) differences;
    rtk_scroll scroll;
} rtk_diff_page;

void rtk_diff_page_init(rtk_diff_page *page, const rtk_allocator *allocator);
void rtk_diff_page_free(rtk_diff_page *page);

bool rtk_diff_page_pin(rtk_diff_page *page, const rtk_timeline *timeline, rtk_error *error);
/* A click on a difference selects it. `error` hears if memory runs out. */
void rtk_diff_page_draw(rtk_diff_page *page, const rtk_ui *ui, rtk_box box, rtk_selection *selection,
                        rtk_error *error);

#endif
