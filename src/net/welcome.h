/* The welcome is a parcel with the host's last settled state. Nobody waits for the guest, which then catches
 * up by the streams. */
#ifndef RETICK_SRC_NET_WELCOME_H
#define RETICK_SRC_NET_WELCOME_H

#include "net/session_data.h"

/* Copies the state. A small one is packed at once, and a large one over the next frames. */
bool rtk_welcome_send(rtk_session *session, rtk_link *link, rtk_error *refusal);
/* Once a frame: packs some more for the guest that has waited longest. */
void rtk_welcome_pack(rtk_session *session);
void rtk_welcome_discard_all(rtk_session *session);

/* Hands the host's state on to arrival.h. */
bool rtk_welcome_receive(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence);

#endif
