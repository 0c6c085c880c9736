/* Watches: fields that the user has pinned, so that they show under every page. */
#ifndef RETICK_SRC_WATCHES_H
#define RETICK_SRC_WATCHES_H

#include "debugger/selection.h"
#include "debugger/widgets.h"
#include "player/attachment.h"

typedef struct {
    rtk_place places[RTK_MOST_WATCHES];
    size_t count;
} rtk_watches;

bool rtk_watches_have_selection(const rtk_watches *watches, const rtk_selection *selection);
/* Pins the selected field, or unpins it. Success clears `error`. */
bool rtk_watches_toggle(rtk_watches *watches, const rtk_selection *selection, rtk_error *error);
/* Takes their room off the bottom of `box`. */
void rtk_watches_draw(rtk_watches *watches, const rtk_ui *ui, rtk_box *box, rtk_selection *selection);

/* Under live reload, the watches and the selected field outlast the overlay. Taking them up drops those that
 * the code no longer has. `note` may be NULL. */
void rtk_watches_take_up(rtk_watches *watches, rtk_selection *selection, rtk_debugger_note *note);
void rtk_watches_hand_over(const rtk_watches *watches, const rtk_selection *selection, bool is_open,
                           rtk_debugger_note *note);

#endif
