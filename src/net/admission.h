/* Joining a match. Each message's writer stands beside its reader.
 *
 * After the greetings, each end sends a hello. The guest's says what it runs, and the host refuses it unless
 * that is what the host runs. Otherwise the host reserves a seat and sends the welcome: a parcel with the
 * match's settings and its last settled state. Nobody waits for the guest, which catches up by the streams.
 */
#ifndef RETICK_SRC_NET_ADMISSION_H
#define RETICK_SRC_NET_ADMISSION_H

#include "net/session_data.h"

void rtk_admission_send_hello(rtk_session *session, rtk_link *link);
/* Opens the link, unless this is the host and it refuses the guest. */
void rtk_admission_receive_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in);

/* Loads the host's state, and makes the guest's timeline. */
bool rtk_admission_receive_welcome(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence);

#endif
