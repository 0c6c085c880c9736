/* Opening and closing a link, and sending messages on it.
 *
 * Each end first sends a greeting in the clear, with the protocol's version and its half of the key exchange.
 * Every later packet is one message, which is sealed if the session has a key. */
#ifndef RETICK_SRC_NET_LINK_H
#define RETICK_SRC_NET_LINK_H

#include "net/session_data.h"

/* Also restarts the link's time limits. */
void rtk_link_set_state(const rtk_session *session, rtk_link *link, rtk_link_state state);

/* Sends the greeting on a new connection. */
void rtk_link_open(rtk_session *session, rtk_link *link);
/* Checks the other end's greeting, and agrees on the keys. */
bool rtk_link_receive_greeting(const rtk_session *session, rtk_link *link, const uint8_t *data, size_t size,
                               rtk_error *offence);

/* Closes the connection, and frees the link. */
void rtk_link_close(rtk_session *session, rtk_link *link);
/* Frees the link of a connection that has gone. */
void rtk_link_free(const rtk_session *session, rtk_link *link);

/* A session writes one message at a time: begin it, put its fields in the packer, and send it. */
rtk_packer *rtk_message_begin(rtk_session *session, rtk_message_type type);
void rtk_message_send(rtk_session *session, rtk_link *link);

#endif
