/* Keeping the timeline in step with the streams and the clock.
 *
 * A tick's events are fed to the timeline only as that tick is left, all together and in order of seat.
 * Whatever comes after that is late, and goes in by an edit, which runs the ticks since then again. A tick is
 * confirmed once every seat's stream is complete through it, and settled once it has also been run and left.
 */
#ifndef RETICK_SRC_NET_ROLLBACK_H
#define RETICK_SRC_NET_ROLLBACK_H

#include "net/session_data.h"

/* Inserts the late events, runs the ticks that are due, and settles what it can. A failure is the session's.
 */
void rtk_rollback_play(rtk_session *session, int64_t elapsed_ns);

#endif
