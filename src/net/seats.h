/* The host's record of who plays where.
 *
 * The host writes the stream of each seat in which nobody plays. So it alone decides the tick of a join or a
 * leave, which is an event in that stream like any other. */
#ifndef RETICK_SRC_NET_SEATS_H
#define RETICK_SRC_NET_SEATS_H

#include "net/session_data.h"

/* The first seat that is neither taken nor reserved, or RTK_NO_SEAT. */
int32_t rtk_seats_find_free(const rtk_session *session);

/* Seats the guests that are ready, and starts the match once there are enough. */
void rtk_seats_fill(rtk_session *session);
/* Frees a guest's seat, whether taken or reserved. It is fine if it has none. */
void rtk_seats_vacate(rtk_session *session, rtk_link *link);

/* Says that the seats in which nobody plays have no more events through `tick`. */
void rtk_seats_close_empty(rtk_session *session, int64_t tick);

#endif
