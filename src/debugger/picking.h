/* Entities in the game's own picture, through its projection: choosing one by a click, and ringing the chosen
 * one. */
#ifndef RETICK_SRC_PICKING_H
#define RETICK_SRC_PICKING_H

#include <retick/debugger.h>

#include "debugger/selection.h"
#include "debugger/widgets.h"

/* Selects the entity that is drawn nearest to the last click, if one is near. */
void rtk_pick(rtk_selection *selection, const rtk_ui *ui, const rtk_view *view);
/* Only if the selected entity is drawn within `area`. */
void rtk_draw_ring(rtk_selection *selection, const rtk_ui *ui, const rtk_view *view, rtk_box area);

#endif
