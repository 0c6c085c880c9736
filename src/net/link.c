/* One connection: the greeting, sealing, and messages too large for a packet. */
#include "net/session.h"

#include "state/regions.h"

#define MAGIC "RTKN"
enum { PROTOCOL = 1, PIECE = 1100, PIECES_IN_FLIGHT = 256 };

bool rtk_fail_malformed(rtk_error *offence) {
    return rtk_fail(offence, RTK_ERROR_DATA, "sent a malformed packet");
}

void rtk_link_set_state(const rtk_session *session, rtk_link *link, rtk_link_state state) {
    link->state = state;
    link->since = link->heard_at = session->now;
}

static void send_raw(rtk_session *session, const rtk_link *link, const void *data, size_t size,
                     bool reliable) {
    session->stats.sent += size;
    session->desc.transport.send(session->desc.transport.user, link->id, data, size, reliable);
}

void rtk_link_open(rtk_session *session, rtk_link *link) {
    *link = (rtk_link){.id = link->id, .parcel = {.allocator = session->allocator}, .seat = RTK_NO_SEAT};
    rtk_link_set_state(session, link, RTK_LINK_GREETING);
    if (session->has_key) rtk_seal_begin(&link->seal);
    uint8_t greeting[6 + RTK_SECRET_SIZE] = MAGIC;
    greeting[4] = PROTOCOL;
    greeting[5] = session->has_key;
    memcpy(greeting + 6, link->seal.public_key, RTK_SECRET_SIZE);
    send_raw(session, link, greeting, sizeof greeting, true);
}

void rtk_link_close(rtk_session *session, rtk_link *link, bool is_gone) {
    if (!is_gone) session->desc.transport.close(session->desc.transport.user, link->id);
    rtk_packer_free(&link->parcel);
    rtk_array_free(session->allocator, &link->inbox);
    rtk_seal_wipe(&link->seal, sizeof link->seal);
    *link = (rtk_link){.id = link->id};
}

rtk_packer *rtk_message_begin(rtk_session *session, rtk_message_type type) {
    rtk_packer_clear(&session->out);
    rtk_put(&session->out, type);
    return &session->out;
}

void rtk_message_send(rtk_session *session, rtk_link *link) {
    const rtk_bytes *message = &session->out.bytes;
    uint8_t sealed[RTK_MAX_PACKET];
    if (session->out.failed || message->count > RTK_MAX_MESSAGE) {
        rtk_fail_memory(rtk_session_error(session), "a packet");
        return;
    }
    const bool reliable = message->items[0] != RTK_MESSAGE_STATUS;
    if (session->has_key) rtk_seal_wrap(&link->seal, sealed, message->items, message->count, reliable);
    send_raw(session, link, session->has_key ? sealed : message->items,
             message->count + (session->has_key ? RTK_SEAL_OVERHEAD : 0), reliable);
}

void rtk_link_send_pieces(rtk_session *session, rtk_link *link) {
    const rtk_bytes *parcel = &link->parcel.bytes;
    for (; link->parcel_sent < parcel->count && link->pieces_sent - link->pieces_taken < PIECES_IN_FLIGHT;
         link->pieces_sent++) {
        const size_t size = RTK_MIN(parcel->count - link->parcel_sent, (size_t)PIECE);
        rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_PIECE);
        rtk_put(out, link->parcel_sent + size == parcel->count);
        rtk_put_bytes(out, parcel->items + link->parcel_sent, size);
        rtk_message_send(session, link);
        link->parcel_sent += size;
    }
    if (link->parcel_sent < parcel->count) return;
    rtk_packer_free(&link->parcel);
    link->parcel_sent = 0;
}

/* A guest's first parcel is its welcome. Any other is the state at a desync. */
static bool take_piece(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_last = rtk_get_number(in, 1), is_welcome = !session->timeline;
    const size_t most = is_welcome ? RTK_MAX_SHARED_STATE + RTK_SPARE_STATE
                                   : 2 * rtk_sim_size(session->sim) + RTK_SPARE_STATE;
    if (in->failed || link->state != (is_welcome ? RTK_LINK_OPEN : RTK_LINK_DESYNCED) ||
        link->inbox.count + in->left > most)
        return rtk_fail(offence, RTK_ERROR_DATA, "sent a state that was not asked for, or is too large");
    if (!rtk_bytes_append(session->allocator, &link->inbox, in->at, in->left))
        return rtk_fail_memory(offence, "a peer's state");
    link->pieces_received++;
    if (!is_last) return true;
    const rtk_unpacker parcel = {.at = link->inbox.items, .left = link->inbox.count};
    const bool fine =
        (is_welcome ? rtk_guest_hear_welcome : rtk_desync_hear_state)(session, link, parcel, offence);
    rtk_array_free(session->allocator, &link->inbox);
    return fine;
}

static bool take_greeting(rtk_session *session, rtk_link *link, const uint8_t *data, size_t size,
                          rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    if (size < 5 || memcmp(data, MAGIC, 4) != 0)
        return rtk_fail(offence, RTK_ERROR_DATA, "does not speak Retick's protocol");
    if (data[4] != PROTOCOL)
        return rtk_fail(offence, RTK_ERROR_DATA, "speaks version %d of the protocol, not %d", data[4],
                        PROTOCOL);
    if (size != 6 + RTK_SECRET_SIZE) return rtk_fail_malformed(offence);
    if (data[5] != session->has_key)
        return rtk_fail(offence, RTK_ERROR_DATA,
                        !data[5]  ? "has no key"
                        : is_host ? "has a key, and the host none"
                                  : "needs a key");
    if (session->has_key && !rtk_seal_agree(&link->seal, data + 6, session->secret, is_host))
        return rtk_fail_malformed(offence);
    link->state = RTK_LINK_INTRODUCING;
    (is_host ? rtk_host_say_hello : rtk_guest_say_hello)(session, link);
    return true;
}

static bool take_message(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const rtk_message_type type = (rtk_message_type)rtk_get_number(in, RTK_MESSAGE_HASHES);
    /* A status may overtake what was sent before it. */
    if (in->failed ||
        (type != RTK_MESSAGE_STATUS && (type == RTK_MESSAGE_HELLO) != (link->state == RTK_LINK_INTRODUCING)))
        return rtk_fail_malformed(offence);
    link->heard_at = session->now;
    switch (type) {
    case RTK_MESSAGE_STATUS:
        return link->state == RTK_LINK_INTRODUCING || rtk_status_receive(session, link, in, offence);
    case RTK_MESSAGE_HELLO:
        (is_host ? rtk_host_hear_hello : rtk_guest_hear_hello)(session, link, in);
        return true;
    case RTK_MESSAGE_FAREWELL:
        if (!is_host) rtk_guest_hear_farewell(session, in);
        return !is_host || rtk_fail_malformed(offence);
    case RTK_MESSAGE_PIECE: return take_piece(session, link, in, offence);
    case RTK_MESSAGE_HASHES: return rtk_desync_hear_hashes(session, link, in, offence);
    }
    return false;
}

bool rtk_link_receive(rtk_session *session, rtk_link *link, const uint8_t *data, size_t size,
                      rtk_error *offence) {
    uint8_t plain[RTK_MAX_PACKET];
    if (link->state == RTK_LINK_PARTING) return true;
    if (size > RTK_MAX_PACKET) return rtk_fail_malformed(offence);
    if (link->state == RTK_LINK_GREETING) return take_greeting(session, link, data, size, offence);
    if (!session->has_key)
        return take_message(session, link, &(rtk_unpacker){.at = data, .left = size}, offence);
    if (rtk_seal_unwrap(&link->seal, plain, data, size))
        return take_message(session, link, &(rtk_unpacker){.at = plain, .left = size - RTK_SEAL_OVERHEAD},
                            offence);
    /* Once the key is proven, anyone could have sent this, so it must not cost the peer its place. */
    return link->state != RTK_LINK_INTRODUCING || rtk_fail(offence, RTK_ERROR_DATA, "has another key");
}
