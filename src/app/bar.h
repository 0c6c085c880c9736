/* The controls' bar along the bottom of the window: where its parts lie, and how they look. */
#ifndef RETICK_SRC_BAR_H
#define RETICK_SRC_BAR_H

#include "app/controls.h"

/* In pixels. A hidden bar has no height, and contains no point. */
typedef struct {
    float unit; /* pixels per unit of the design */
    rtk_box area, track_area, track;
    float row; /* the centre line of the buttons */
} rtk_bar;

/* Pixels per unit of the design, if there is room. */
float rtk_bar_wanted_unit(const rtk_surface *surface);
rtk_bar rtk_bar_layout(const rtk_controls *controls);
/* RTK_CONTROL_COUNT if there is none. */
rtk_control rtk_bar_button_at(const rtk_bar *bar, rtk_vec2 point);
int64_t rtk_bar_tick_at(const rtk_bar *bar, const rtk_timeline *timeline, float x);
/* The canvas must be in pixels. */
void rtk_bar_draw(const rtk_controls *controls, rtk_canvas *canvas);

#endif
