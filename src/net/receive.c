#include "net/receive.h"

#include "net/admission.h"
#include "net/arrival.h"
#include "net/desync.h"
#include "net/ending.h"
#include "net/guest.h"
#include "net/host.h"
#include "net/link.h"
#include "net/parcel.h"
#include "net/roster.h"
#include "net/seats.h"
#include "net/status.h"
#include "net/welcome.h"

static bool receive_piece(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    bool is_complete;
    if (!rtk_parcel_receive(session, link, in, &is_complete, offence)) return false;
    if (!is_complete) return true;

    rtk_bytes *incoming = &link->parcels.incoming;
    const rtk_unpacker parcel = {.at = incoming->items, .left = incoming->count};
    const bool is_valid = link->state == RTK_LINK_DESYNCED
                              ? rtk_desync_receive_state(session, link, parcel, offence)
                              : rtk_welcome_receive(session, link, parcel, offence);
    rtk_array_free(session->allocator, incoming);
    return is_valid;
}

/* The hello comes first, and only once. A status or a piece is unreliable, so it may overtake the hello. */
static bool is_in_order(const rtk_link *link, rtk_message_type type) {
    if (!rtk_message_is_reliable(type)) return true;
    return (type == RTK_MESSAGE_HELLO) == (link->state == RTK_LINK_INTRODUCING);
}

static bool is_for_guests(rtk_message_type type) {
    return type == RTK_MESSAGE_FAREWELL || type == RTK_MESSAGE_PEER || type == RTK_MESSAGE_LAST_STATUS ||
           type == RTK_MESSAGE_END;
}

static bool receive_message(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const rtk_message_type type = (rtk_message_type)rtk_get_number(in, RTK_MESSAGE_TYPES - 1);
    if (in->failed || !is_in_order(link, type) || (session->desc.is_host && is_for_guests(type)))
        return rtk_fail_malformed(offence);
    link->received_at = session->awake;

    /* A guest that lacks the state at the last status must not get it from a late piece. */
    link->parcels.is_abandoned |= type == RTK_MESSAGE_LAST_STATUS;

    switch (type) {
    case RTK_MESSAGE_STATUS:
    case RTK_MESSAGE_LAST_STATUS:
        return link->state == RTK_LINK_INTRODUCING || rtk_status_receive(session, link, in, offence);
    case RTK_MESSAGE_HELLO: return rtk_admission_receive_hello(session, link, in, offence);
    case RTK_MESSAGE_FAREWELL: rtk_guest_receive_farewell(session, in); break;
    case RTK_MESSAGE_PIECE:
        return link->state == RTK_LINK_INTRODUCING || receive_piece(session, link, in, offence);
    case RTK_MESSAGE_HASHES: return rtk_desync_receive_hashes(session, link, in, offence);
    case RTK_MESSAGE_PEER: return rtk_roster_receive(session, in, offence);
    case RTK_MESSAGE_END: return rtk_guest_receive_end(session, in, offence);
    case RTK_MESSAGE_REPLAYED: return rtk_arrival_receive_progress(session, link, in, offence);
    case RTK_MESSAGE_TYPES: break;
    }
    return true;
}

static bool receive_packet(rtk_session *session, rtk_link *link, const uint8_t *data, size_t size,
                           rtk_error *offence) {
    if (link->state == RTK_LINK_PARTING || session->host_has_left) return true;
    if (size > RTK_MAX_PACKET) return rtk_fail_malformed(offence);
    if (link->state == RTK_LINK_GREETING) {
        if (!rtk_link_receive_greeting(session, link, data, size, offence)) return false;
        rtk_admission_send_hello(session, link);
        return true;
    }

    uint8_t plain[RTK_MAX_PACKET];
    rtk_unpacker message = {.at = data, .left = size};
    if (session->has_key) {
        /* Once the key is proven, anyone could have sent a bad packet, so it must not cost the peer its
         * place. */
        if (!rtk_seal_unwrap(&link->seal, plain, data, size))
            return rtk_seal_is_proven(&link->seal) || rtk_fail_offence(offence, "has another key");
        message = (rtk_unpacker){.at = plain, .left = size - RTK_SEAL_OVERHEAD};
    }
    return receive_message(session, link, &message, offence);
}

static void on_packet(rtk_session *session, rtk_link *link, const rtk_delivery *delivery) {
    if (link->state == RTK_LINK_NONE) return;
    session->stats.received += delivery->size;

    rtk_error offence = {0};
    if (receive_packet(session, link, delivery->data, delivery->size, &offence)) return;

    if (offence.status != RTK_ERROR_DATA) {
        rtk_fail_with(rtk_session_error(session), &offence);
    } else if (session->desc.is_host) {
        rtk_host_expel(session, link, offence.message);
    } else {
        rtk_fail(rtk_session_error(session), RTK_ERROR_DATA, "the host %s", offence.message);
        if (link->state < RTK_LINK_OPEN)
            rtk_ending_note(session, RTK_ENDING_REFUSED, "%s", session->failure.message);
    }
}

static void on_disconnection(rtk_session *session, rtk_link *link, bool on_purpose) {
    if (!session->desc.is_host) rtk_guest_lose_host(session);
    if (link->state == RTK_LINK_NONE) return;

    if (session->desc.is_host) (on_purpose ? rtk_seats_vacate : rtk_seats_hold)(session, link);
    rtk_link_free(session, link);
}

void rtk_receive_delivery(rtk_session *session, const rtk_delivery *delivery) {
    const uint32_t link_count = session->desc.is_host ? RTK_MAX_PEERS : 1;
    if (delivery->peer >= link_count) return;

    rtk_link *link = &session->links[delivery->peer];
    switch (delivery->type) {
    case RTK_PEER_CONNECTED:
        if (link->state == RTK_LINK_NONE) rtk_link_open(session, link);
        break;
    case RTK_PEER_SENT: on_packet(session, link, delivery); break;
    case RTK_PEER_CLOSED: on_disconnection(session, link, true); break;
    case RTK_PEER_LOST:
        if (!session->desc.is_host && delivery->size)
            rtk_ending_fail(session, RTK_ENDING_LOST, "%.*s", (int)delivery->size,
                            (const char *)delivery->data);
        on_disconnection(session, link, false);
        break;
    }
}
