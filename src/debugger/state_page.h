/* The State page: lists of the regions, of the selected one's rows, and of the selected row's fields. */
#ifndef RETICK_SRC_STATE_PAGE_H
#define RETICK_SRC_STATE_PAGE_H

#include "debugger/questions.h"
#include "debugger/widgets.h"

typedef struct {
    rtk_scroll regions, rows, fields;
} rtk_state_page;

void rtk_state_page_draw(rtk_state_page *page, const rtk_ui *ui, rtk_box box, rtk_questions *questions);

#endif
