/* The time panel: a ruler, lanes for events, checkpoints and branches, and a plot of the selected field. A
 * click goes to that tick and branch, and the wheel zooms. */
#ifndef RETICK_SRC_TIME_PANEL_H
#define RETICK_SRC_TIME_PANEL_H

#include <retick/player.h>

#include "debugger/selection.h"
#include "debugger/widgets.h"

typedef struct {
    double first, span; /* the ticks in view. A span of 0 shows all */
    int64_t followed;   /* the user's tick at the last frame */
} rtk_time_panel;

/* In units of the design. */
float rtk_time_panel_height(const rtk_selection *selection);
void rtk_time_panel_draw(rtk_time_panel *panel, const rtk_ui *ui, rtk_box box, rtk_player *player,
                         const rtk_selection *selection);
/* Spends about `ns` on simulating the ticks in view that the plot lacks. */
bool rtk_time_panel_fill_plot(const rtk_time_panel *panel, rtk_selection *selection, int64_t ns,
                              rtk_error *error);

#endif
