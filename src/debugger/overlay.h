/* The overlay: a side panel of pages and a time panel, beside the game. It exists only while it is open. It
 * lays its parts out, gives them input, and draws them; they do not know it. */
#ifndef RETICK_SRC_OVERLAY_H
#define RETICK_SRC_OVERLAY_H

#include <retick/debugger.h>

#include "controls/controls.h"
#include "debugger/futures.h"

typedef struct rtk_overlay rtk_overlay;

/* It reads the window, the pointer and the keys from `controls`, and shows a drag's effect in `futures`.
 * Destroy it before the player's timeline. */
bool rtk_overlay_create(const rtk_controls *controls, rtk_futures *futures, bool fills_view,
                        rtk_overlay **overlay, rtk_error *error);
/* NULL is fine. */
void rtk_overlay_destroy(rtk_overlay *overlay);

/* True if the input was for the overlay. */
bool rtk_overlay_handle(rtk_overlay *overlay, const rtk_input *input);
bool rtk_overlay_is_typing(const rtk_overlay *overlay);
/* Shows this place, if the text names one. */
void rtk_overlay_show(rtk_overlay *overlay, const char *place);
void rtk_overlay_find(rtk_overlay *overlay, const char *condition, bool wants_last);

/* Gives what is left for the game. */
rtk_box rtk_overlay_layout(rtk_overlay *overlay);
/* After laying out. The canvas must be in pixels. */
void rtk_overlay_draw(rtk_overlay *overlay, const rtk_view *view, rtk_canvas *canvas);
/* After drawing: works on a search, or simulates what the panels lack. */
void rtk_overlay_work(rtk_overlay *overlay, rtk_budget *budget);

#endif
