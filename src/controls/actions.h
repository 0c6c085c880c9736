/* What each control asks of a player, whether its key or its button was used. */
#ifndef RETICK_SRC_ACTIONS_H
#define RETICK_SRC_ACTIONS_H

#include <retick/input.h>
#include <retick/player.h>

/* The hold that lasts while the control's key is down, or RTK_HOLD_NONE. */
rtk_hold rtk_control_hold(rtk_control control);
/* Does nothing in a match, or for a control that does not concern time. */
void rtk_control_perform(rtk_control control, rtk_player *player);

#endif
