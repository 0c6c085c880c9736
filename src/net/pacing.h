/* Which ticks are due. The host follows its own clock. A guest follows the host, by running a little faster
 * or slower; when it is far out, it jumps or waits. */
#ifndef RETICK_SRC_NET_PACING_H
#define RETICK_SRC_NET_PACING_H

#include "net/session_data.h"

/* Moves this peer's position on, once a frame. */
void rtk_pacing_advance(rtk_session *session, int64_t elapsed_ns);

/* Notes where the host was when it sent the status that has just arrived. */
void rtk_pacing_follow_host(rtk_session *session, int64_t host_tick, double fraction);

#endif
