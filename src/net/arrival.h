/* Giving a guest the state from its welcome. A heap with no serialiser comes as its past, which the guest
 * replays over as many frames as that takes. Between those frames the simulation has the guest's own state,
 * so that can still be drawn, and a join that ends early has nothing to undo. */
#ifndef RETICK_SRC_NET_ARRIVAL_H
#define RETICK_SRC_NET_ARRIVAL_H

#include "net/session_data.h"

/* Reads the image of the host's state, and makes the guest's timeline from it, at once or after the replay.
 * The ticks are as in rtk_match_timeline_begin(). */
bool rtk_arrival_begin(rtk_session *session, rtk_unpacker image, int64_t base_tick, int64_t confirmed,
                       rtk_error *offence);
/* Once a frame: replays some more, if there is any. */
void rtk_arrival_advance(rtk_session *session);
/* It is fine with none. */
void rtk_arrival_discard(rtk_session *session);

/* A guest that is replaying tells the host how far it is, and is given more time for as long as that grows.
 */
void rtk_arrival_send_progress(rtk_session *session, rtk_link *link);
bool rtk_arrival_receive_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence);

#endif
