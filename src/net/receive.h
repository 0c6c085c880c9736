/* The one doorway for all that the transport delivers. A packet is unsealed, checked against the state of its
 * link, and passed to the file that reads its kind of message. An offence costs a guest its place; if the
 * host commits one, the guest's session fails. */
#ifndef RETICK_SRC_NET_RECEIVE_H
#define RETICK_SRC_NET_RECEIVE_H

#include "net/session_data.h"

void rtk_receive_delivery(rtk_session *session, const rtk_delivery *delivery);

#endif
