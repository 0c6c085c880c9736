/* Which ticks of a crashed recording are safe to visit unasked.
 *
 * The last ticks of the branch that crashed, which is the keyframes' branch, may crash again. So searches,
 * plots and refills keep out of them until the user has been there. An edit copies those ticks to a new
 * branch, which is as suspect. Such a copy is known by its end: it is that of the crashed branch for as long
 * as nobody has played past it. */
#ifndef RETICK_SRC_TIMELINE_TRIED_H
#define RETICK_SRC_TIMELINE_TRIED_H

#include "timeline/core.h"

/* After a tick at or past `first_untried` has run with all its events. Fails if memory runs out. */
bool rtk_timeline_note_tried(rtk_timeline *timeline, rtk_error *error);

#endif
