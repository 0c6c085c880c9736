/* A parcel holds a state, which is too large for one packet, so it goes in pieces. They are unreliable, so
 * that no other message waits behind them and flow.h alone sets their pace. The other end answers with
 * receipts, which say which pieces it has, and the missing ones are sent again.
 *
 * To send one, write it to the link's `parcels.outgoing`. */
#ifndef RETICK_SRC_NET_PARCEL_H
#define RETICK_SRC_NET_PARCEL_H

#include "net/session_data.h"

static inline bool rtk_parcel_is_sending(const rtk_link *link) {
    return link->parcels.outgoing.bytes.items != NULL;
}

/* The link has a parcel to send that takes more than one round trip. */
bool rtk_parcel_is_long(const rtk_link *link);
/* How much of the outgoing parcel has arrived, from 0 to 1. */
float rtk_parcel_progress(const rtk_link *link);

/* Moves the limits on how late a guest may be. Call it only for progress, so that a guest gains no time by
 * holding its welcome up. */
void rtk_parcel_give_more_time(const rtk_session *session, rtk_link *link);

/* Sends as many pieces as the link can take, up to `most`. Frees the parcel once it has all arrived. */
void rtk_parcel_send_pieces(rtk_session *session, rtk_link *link, uint32_t most);
void rtk_parcel_send_receipt(rtk_session *session, rtk_link *link);

/* Takes a receipt, or adds a piece to the link's `parcels.incoming`. Once that is complete, the caller reads
 * it and frees it. */
bool rtk_parcel_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, bool *is_complete,
                        rtk_error *offence);

#endif
