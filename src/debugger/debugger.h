/* The two halves of rtk_debugger_draw(), for a loop in which no tick may run while the game is drawing. */
#ifndef RETICK_SRC_DEBUGGER_H
#define RETICK_SRC_DEBUGGER_H

#include <retick/debugger.h>

/* Gives the triangles, and neither runs a tick nor moves the timeline. */
const rtk_mesh *rtk_debugger_mesh(rtk_debugger *debugger, const rtk_view *view);
/* Once a frame, after that: works on a search or a plot, which does both. */
void rtk_debugger_work(rtk_debugger *debugger);

#endif
