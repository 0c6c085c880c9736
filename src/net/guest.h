/* The ways in which a guest's match ends: the host drops it, leaves or is lost, or the last tick is done. */
#ifndef RETICK_SRC_NET_GUEST_H
#define RETICK_SRC_NET_GUEST_H

#include "net/session_data.h"

/* Fails the session with the host's reason. */
void rtk_guest_receive_farewell(rtk_session *session, rtk_unpacker *in);
/* Fails the session, unless the host left a match on purpose: then the guest plays out what it has. */
void rtk_guest_lose_host(rtk_session *session, bool on_purpose);

/* Once a frame: enforces the time limits. True if the session should now end, without a failure. */
bool rtk_guest_supervise(rtk_session *session);

#endif
