/* The Help page: the keys, as they are now. */
#ifndef RETICK_SRC_HELP_PAGE_H
#define RETICK_SRC_HELP_PAGE_H

#include "controls/keymap.h"
#include "debugger/widgets.h"

void rtk_help_page_draw(rtk_scroll *scroll, const rtk_ui *ui, rtk_box box, const rtk_keymap *keymap);

#endif
