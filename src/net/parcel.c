#include "net/parcel.h"

#include "net/link.h"
#include "state/regions.h"

enum { PIECE_SIZE = 1140, STAMP_BYTES = 2, MAX_FRAME_MS = 250 };
/* A peer that asks for each piece more often than this gets only one in a frame. */
enum { MAX_SENDINGS = 4 };

typedef enum { PIECE, RECEIPT } message_kind;

static bool has(const rtk_piece_set *set, uint64_t piece) {
    return set->bits[piece % RTK_PIECE_SPAN / 8] >> piece % 8 & 1;
}

static void set_to(rtk_piece_set *set, uint64_t piece, bool is_in) {
    if (has(set, piece) != is_in) set->bits[piece % RTK_PIECE_SPAN / 8] ^= (uint8_t)(1 << piece % 8);
}

static uint64_t count_pieces(size_t size) { return (size + PIECE_SIZE - 1) / PIECE_SIZE; }
static uint16_t stamp_now(const rtk_session *session) { return (uint16_t)(session->now / RTK_MILLISECOND); }

void rtk_parcel_give_more_time(const rtk_session *session, rtk_link *link) {
    if (link->state != RTK_LINK_OPEN) return;
    link->behind_since = session->awake;
    link->spare_lag =
        (session->awake - link->state_began_at) / RTK_MILLISECOND * session->desc.tick_rate / 1000;
}

static rtk_packer *begin_message(rtk_session *session, message_kind kind) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_PIECE);
    rtk_put(out, kind);
    return out;
}

/* The sending end */

bool rtk_parcel_is_long(const rtk_link *link) {
    return link->parcels.is_packing || count_pieces(link->parcels.outgoing.bytes.count) > RTK_FIRST_WINDOW;
}

float rtk_parcel_progress(const rtk_link *link) {
    const rtk_parcels *parcels = &link->parcels;
    if (!rtk_parcel_is_sending(link)) return parcels->is_packing ? 0 : 1;
    return (float)(parcels->pieces_acknowledged - parcels->first_outgoing) /
           (float)count_pieces(parcels->outgoing.bytes.count);
}

static uint64_t end_of_outgoing(const rtk_parcels *parcels) {
    return parcels->first_outgoing + count_pieces(parcels->outgoing.bytes.count);
}

/* Once a packet has arrived, any piece from before it that is still missing has been lost. */
static bool choose_lost_piece(rtk_parcels *parcels, uint64_t *piece) {
    rtk_repair *repair = &parcels->repair;
    if (repair->is_over && parcels->flow.arrived.newest < repair->last_packet) return false;

    for (repair->next = RTK_MAX(repair->next, parcels->pieces_acknowledged); repair->next < repair->end;) {
        *piece = repair->next++;
        repair->is_over = false;
        if (!has(&parcels->acknowledged, *piece)) return true;
    }
    *repair = (rtk_repair){.end = parcels->pieces_sent, .is_over = true, .last_packet = parcels->flow.sent};
    return false;
}

static bool choose_new_piece(rtk_parcels *parcels, uint64_t *piece) {
    if (parcels->pieces_sent >=
        RTK_MIN(end_of_outgoing(parcels), parcels->pieces_acknowledged + RTK_PIECE_SPAN))
        return false;
    *piece = parcels->pieces_sent++;
    set_to(&parcels->acknowledged, *piece, false);
    return true;
}

static void send_piece(rtk_session *session, rtk_link *link, uint64_t piece) {
    rtk_parcels *parcels = &link->parcels;
    const rtk_bytes *parcel = &parcels->outgoing.bytes;
    const size_t offset = (size_t)(piece - parcels->first_outgoing) * PIECE_SIZE;
    assert(offset < parcel->count);

    rtk_packer *out = begin_message(session, PIECE);
    rtk_put(out, rtk_flow_note_packet(&parcels->flow, session->awake));
    rtk_put_fixed(out, stamp_now(session), STAMP_BYTES);
    rtk_put(out, piece);
    rtk_put(out, parcel->count);
    rtk_put_bytes(out, parcel->items + offset, RTK_MIN(parcel->count - offset, (size_t)PIECE_SIZE));
    rtk_message_send(session, link);
}

void rtk_parcel_send_pieces(rtk_session *session, rtk_link *link, uint32_t most) {
    rtk_parcels *parcels = &link->parcels;
    assert(parcels->pieces_acknowledged <= parcels->pieces_sent);

    if (parcels->pieces_acknowledged > parcels->acknowledged_before) rtk_parcel_give_more_time(session, link);
    parcels->acknowledged_before = parcels->pieces_acknowledged;

    if (parcels->pieces_acknowledged == end_of_outgoing(parcels)) {
        parcels->first_outgoing = parcels->pieces_acknowledged;
        rtk_packer_free(&parcels->outgoing);
        return;
    }
    if (rtk_session_finds_silent(session, link)) return;

    if (parcels->flow.sent > MAX_SENDINGS * (parcels->pieces_sent + RTK_FIRST_WINDOW)) most = 1;
    const uint32_t allowance = rtk_flow_allowance(&parcels->flow, session->awake, session->frame_ns);
    for (uint32_t count = 0; count < RTK_MIN(allowance, most); count++) {
        uint64_t piece;
        if (!choose_lost_piece(parcels, &piece) && !choose_new_piece(parcels, &piece)) {
            if (!rtk_flow_is_stuck(&parcels->flow, session->awake)) return;
            piece = parcels->pieces_acknowledged;
        }
        send_piece(session, link, piece);
    }
}

static bool receive_receipt(const rtk_session *session, rtk_link *link, rtk_unpacker *in,
                            rtk_error *offence) {
    rtk_parcels *parcels = &link->parcels;
    rtk_arrivals arrived = {.newest = rtk_get_number(in, parcels->flow.sent)};
    arrived.count = rtk_get_number(in, UINT32_MAX);
    const int64_t trip_ms = (int16_t)(stamp_now(session) - (uint16_t)rtk_get_fixed(in, STAMP_BYTES));
    const int64_t frame_ns = (int64_t)rtk_get_number(in, MAX_FRAME_MS) * RTK_MILLISECOND;
    const uint64_t first_missing = rtk_get_number(in, parcels->pieces_sent);
    if (in->failed) return rtk_fail_malformed(offence);

    parcels->pieces_acknowledged = RTK_MAX(parcels->pieces_acknowledged, first_missing);
    const uint64_t end = RTK_MIN(first_missing + 8 * in->left, parcels->pieces_sent);
    for (uint64_t piece = parcels->pieces_acknowledged; piece < end; piece++) {
        const uint64_t bit = piece - first_missing;
        if (in->at[bit / 8] >> bit % 8 & 1) set_to(&parcels->acknowledged, piece, true);
    }

    rtk_flow_note_arrivals(&parcels->flow, arrived, trip_ms * RTK_MILLISECOND, frame_ns + session->frame_ns,
                           session->awake);

    /* Statuses measure the ping, but none goes to a guest during a long welcome. */
    if (rtk_parcel_is_long(link) && !link->ping.has_estimate)
        link->ping.round_trip_ns = parcels->flow.shortest_trip_ns;
    return true;
}

/* The receiving end */

/* It ends with a bit for each piece from the first that is missing. Its stamp is that of the newest piece,
 * moved on by the time that this has waited here. */
void rtk_parcel_send_receipt(rtk_session *session, rtk_link *link) {
    rtk_parcels *parcels = &link->parcels;
    rtk_packer *out = begin_message(session, RECEIPT);
    rtk_put(out, parcels->arrivals.newest);
    rtk_put(out, parcels->arrivals.count);
    rtk_put_fixed(out, (uint16_t)(stamp_now(session) + parcels->stamp_offset), STAMP_BYTES);
    rtk_put(out, (uint64_t)RTK_CLAMP(session->frame_ns / RTK_MILLISECOND, 0, MAX_FRAME_MS));
    rtk_put(out, parcels->pieces_received);

    rtk_piece_set after_gap = {0};
    const uint64_t end = parcels->first_incoming + count_pieces(parcels->incoming.count);
    const uint64_t bits = end - parcels->pieces_received;
    assert(bits <= RTK_PIECE_SPAN);
    for (uint64_t bit = 0; bit < bits; bit++)
        set_to(&after_gap, bit, has(&parcels->received, parcels->pieces_received + bit));
    rtk_put_bytes(out, after_gap.bits, (size_t)(bits + 7) / 8);

    rtk_message_send(session, link);
    parcels->owes_receipt = false;
}

/* A guest's first parcel is its welcome. Any other is the state at a desync. */
static bool is_expected(const rtk_session *session, const rtk_link *link, uint64_t size) {
    const bool is_welcome = !session->timeline && !session->arrival;
    const size_t max_state = is_welcome ? RTK_MAX_SHARED_STATE : 2 * rtk_sim_shared_size(session->sim);
    return link->state == (is_welcome ? RTK_LINK_OPEN : RTK_LINK_DESYNCED) &&
           size <= max_state + max_state / 128 + RTK_SPARE_STATE; /* packing makes noise a little larger */
}

static bool store_piece(const rtk_session *session, rtk_parcels *parcels, uint64_t piece, size_t size,
                        const rtk_unpacker *bytes, rtk_error *offence) {
    const bool fits = piece - parcels->pieces_received < RTK_PIECE_SPAN &&
                      piece - parcels->first_incoming < count_pieces(size) &&
                      (!parcels->incoming_size || size == parcels->incoming_size);
    const size_t offset = (size_t)(piece - parcels->first_incoming) * PIECE_SIZE;
    if (!fits || bytes->left != RTK_MIN(size - offset, (size_t)PIECE_SIZE))
        return rtk_fail_malformed(offence);

    if (!rtk_array_reserve(session->allocator, &parcels->incoming, offset + bytes->left))
        return rtk_fail_memory(offence, "a peer's state");
    memcpy(parcels->incoming.items + offset, bytes->at, bytes->left);
    parcels->incoming.count = RTK_MAX(parcels->incoming.count, offset + bytes->left);
    parcels->incoming_size = size;

    set_to(&parcels->received, piece, true);
    while (has(&parcels->received, parcels->pieces_received))
        set_to(&parcels->received, parcels->pieces_received++, false);
    return true;
}

static bool receive_piece(rtk_session *session, rtk_link *link, rtk_unpacker *in, bool *is_complete,
                          rtk_error *offence) {
    rtk_parcels *parcels = &link->parcels;
    const uint64_t number = rtk_get_number(in, UINT32_MAX);
    const uint16_t stamp = (uint16_t)rtk_get_fixed(in, STAMP_BYTES);
    const uint64_t piece = rtk_get_number(in, UINT32_MAX);
    const uint64_t size = rtk_get_number(in, UINT32_MAX);
    if (in->failed) return rtk_fail_malformed(offence);

    parcels->owes_receipt = true;
    parcels->arrivals.count++;
    if (number > parcels->arrivals.newest) {
        parcels->arrivals.newest = number;
        parcels->stamp_offset = (uint16_t)(stamp - stamp_now(session));
    }
    if (piece < parcels->pieces_received || parcels->is_abandoned) return true;

    if (!is_expected(session, link, size))
        return rtk_fail_offence(offence, "sent a state that was not asked for, or is too large");
    if (!store_piece(session, parcels, piece, (size_t)size, in, offence)) return false;

    rtk_parcel_give_more_time(session, link);
    const uint64_t count = parcels->pieces_received - parcels->first_incoming;
    if (!session->timeline)
        session->stats.progress =
            rtk_session_join_progress(session, link, (float)count / (float)count_pieces((size_t)size));
    *is_complete = count == count_pieces((size_t)size);
    if (*is_complete) {
        parcels->first_incoming = parcels->pieces_received;
        parcels->incoming_size = 0;
    }
    return true;
}

bool rtk_parcel_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, bool *is_complete,
                        rtk_error *offence) {
    *is_complete = false;
    return rtk_get_number(in, RECEIPT) == RECEIPT ? receive_receipt(session, link, in, offence)
                                                  : receive_piece(session, link, in, is_complete, offence);
}
