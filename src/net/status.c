#include "net/status.h"

#include "net/desync.h"
#include "net/link.h"
#include "net/pacing.h"

#define MAX_PING_RISE_NS (20 * RTK_MILLISECOND)

enum {
    MAX_PING_MS = 2000,
    PING_SMOOTHING = 16,  /* a sample moves the estimate by one part in this many */
    FRACTION_STEPS = 256, /* a fraction of a tick takes one byte */
    READY_WITHIN_TICKS = 4,
    SPARE_LEAD_TICKS = 8, /* that a guest's stream may be ahead, on top of what the settings explain */
    MAX_PACKETS_PER_SEAT = 8,
    MIN_PART_ROOM = RTK_MAX_TICK_BYTES + 32 /* enough for one full tick */
};

/* Stamps */

static uint16_t stamp_now(const rtk_session *session) { return (uint16_t)(session->now / RTK_MILLISECOND); }

/* The echo is the other end's newest stamp, moved on by the time that it has waited here. On the wire it is
 * one more, and 0 means none. */
static void put_stamps(const rtk_session *session, const rtk_ping *ping, rtk_packer *out) {
    uint64_t echo = 0;
    if (ping->has_stamp) {
        const int64_t waited_ms = (session->now - ping->stamp_received_at) / RTK_MILLISECOND;
        echo = (uint64_t)(uint16_t)(ping->stamp + waited_ms) + 1;
    }
    rtk_put_fixed(out, stamp_now(session), 2);
    rtk_put(out, echo);
}

static void add_ping_sample(rtk_ping *ping, int64_t sample_ns) {
    if (!ping->has_estimate) {
        ping->has_estimate = true;
        ping->round_trip_ns = sample_ns;
        return;
    }

    /* A frozen peer's old packets say nothing of the link, so the estimate rises slowly. */
    ping->round_trip_ns += RTK_MIN(sample_ns - ping->round_trip_ns, MAX_PING_RISE_NS) / PING_SMOOTHING;
}

/* True if this status is the newest so far. Stamps wrap around, so they are compared by their difference. */
static bool receive_stamps(const rtk_session *session, rtk_ping *ping, rtk_unpacker *in) {
    const uint16_t stamp = (uint16_t)rtk_get_fixed(in, 2);
    const uint64_t echo = rtk_get_number(in, UINT16_MAX + 1);
    if (ping->has_stamp && (int16_t)(stamp - ping->stamp) <= 0) return false;

    ping->has_stamp = true;
    ping->stamp = stamp;
    ping->stamp_received_at = session->now;
    if (echo) {
        const int64_t round_trip_ms = (int16_t)(stamp_now(session) - (uint16_t)(echo - 1));
        add_ping_sample(ping, RTK_CLAMP(round_trip_ms, 0, MAX_PING_MS) * RTK_MILLISECOND);
    }
    return true;
}

/* The host's progress: where it is, how far the guest agrees with it, and the guest's seat */

static void put_host_progress(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    rtk_put(out, session->stats.phase == RTK_SESSION_PLAYING);
    rtk_put_tick(out, rtk_session_tick(session));
    rtk_put_fixed(out, (uint64_t)(session->stats.fraction * (FRACTION_STEPS - 1)), 1);
    rtk_put_tick(out, link->agreed_through);

    rtk_put(out, link->is_seated ? (uint64_t)link->seat + 1 : 0);
    if (!link->is_seated) return;
    rtk_put_tick(out, link->join_tick);
    rtk_put_tick(out, session->streams[link->seat].complete_through);
}

/* False if it is malformed. */
static bool receive_host_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in, bool is_newest) {
    const bool is_playing = rtk_get_number(in, 1);
    const int64_t host_tick = rtk_get_tick(in);
    const double fraction = (double)rtk_get_fixed(in, 1) / FRACTION_STEPS;
    const int64_t agreed_through = rtk_get_tick(in);
    const int32_t seat =
        (int32_t)rtk_get_number(in, session->desc.is_spectator ? 0 : session->desc.seats) - 1;
    const bool has_seat = seat != RTK_NO_SEAT;
    const int64_t join_tick = has_seat ? rtk_get_tick(in) : 0;
    const int64_t acknowledged = has_seat ? rtk_get_tick(in) : 0;

    const bool agrees_too_far =
        agreed_through > link->agreed_through && agreed_through > rtk_session_hashed_through(session);
    const bool changes_the_seat =
        link->is_seated && has_seat && (seat != link->seat || join_tick != link->join_tick);
    if (in->failed || agrees_too_far || changes_the_seat) return false;

    if (is_playing) session->stats.phase = RTK_SESSION_PLAYING;
    if (is_newest) rtk_pacing_follow_host(session, host_tick, fraction);
    link->agreed_through = RTK_MAX(link->agreed_through, agreed_through);
    if (!has_seat) return true;

    link->is_seated = true;
    link->seat = seat;
    link->join_tick = join_tick;
    link->acknowledged[seat] = RTK_MAX(link->acknowledged[seat], acknowledged);
    return acknowledged <= RTK_MAX(session->streams[seat].complete_through, join_tick);
}

/* A guest's progress: whether it has caught up, the sum of its hashes, and how much it has of each stream */

/* The last tick that both ends can have hashed. The host hashes a tick as it leaves it, but for its last. */
static int64_t choose_tick_to_compare(const rtk_session *session, const rtk_link *link) {
    const int64_t host_tick = session->pacing.host_tick;
    const int64_t hashed_by_host = host_tick == session->host_last_tick ? host_tick : host_tick - 1;
    const int64_t hashed_here = rtk_session_hashed_through(session);
    const int64_t hashed_by_both = RTK_MIN(hashed_here, hashed_by_host);
    return RTK_CLAMP(hashed_by_both, link->agreed_through, link->agreed_through + RTK_MAX_COMPARED_TICKS);
}

static void put_guest_progress(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    const bool is_ready =
        link->ping.has_stamp && rtk_session_tick(session) >= session->pacing.host_tick - READY_WITHIN_TICKS;
    rtk_put(out, is_ready);

    const int64_t compared_tick = choose_tick_to_compare(session, link);
    rtk_put_tick(out, compared_tick);
    rtk_put_fixed(out, rtk_session_hash_of(session, compared_tick)->sum, 8);

    const int64_t confirmed = session->stats.confirmed;
    rtk_put_tick(out, confirmed);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        rtk_put(out, (uint64_t)(session->streams[seat].complete_through - confirmed));
}

/* False if it is malformed. */
static bool receive_guest_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    const bool is_ready = rtk_get_number(in, 1);
    const int64_t compared_tick = rtk_get_tick(in);
    const uint64_t sum = rtk_get_fixed(in, 8);
    const int64_t confirmed = rtk_get_tick(in);

    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        const int64_t guest_has = confirmed + (int64_t)rtk_get_number(in, UINT32_MAX);
        const int64_t host_has = session->streams[seat].complete_through;

        /* A guest can be ahead of the host only in its own stream. */
        if (in->failed || (guest_has > host_has && !rtk_link_is_seated_in(link, seat))) return false;
        link->acknowledged[seat] = RTK_MAX(link->acknowledged[seat], RTK_MIN(guest_has, host_has));
    }
    if (compared_tick > link->agreed_through + RTK_MAX_COMPARED_TICKS) return false;

    link->is_ready |= is_ready;
    rtk_desync_check_sum(session, link, compared_tick, sum);
    return true;
}

/* Sending */

static bool shares_progress(const rtk_session *session, const rtk_link *link) {
    return session->timeline && link->state == RTK_LINK_OPEN;
}

/* Writes all that comes before the stream parts. */
static void begin_status(rtk_session *session, const rtk_link *link) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_STATUS);
    put_stamps(session, &link->ping, out);
    rtk_put(out, link->parcels.pieces_received);
    if (!shares_progress(session, link)) return;

    if (session->desc.is_host)
        put_host_progress(session, link, out);
    else
        put_guest_progress(session, link, out);
}

/* A guest sends its own stream. The host sends all others, and the guest's own up to its join. */
static bool sends_stream(const rtk_session *session, const rtk_link *link, uint32_t seat) {
    if (!session->desc.is_host) return rtk_session_plays_in(session, seat);
    return !rtk_link_is_seated_in(link, seat) || link->acknowledged[seat] < link->join_tick;
}

/* Adds what the other end lacks of a stream. Each status that fills up is sent, and another is begun. */
static void put_stream(rtk_session *session, rtk_link *link, uint32_t seat) {
    const rtk_stream *stream = &session->streams[seat];
    rtk_packer *out = &session->message;
    int64_t packed_through = link->acknowledged[seat];

    for (int parts = 0; parts < MAX_PACKETS_PER_SEAT && packed_through < stream->complete_through; parts++) {
        const bool is_full = parts > 0 || out->bytes.count + MIN_PART_ROOM > RTK_MAX_MESSAGE;
        if (is_full) {
            rtk_message_send(session, link);
            begin_status(session, link);
        }
        rtk_put(out, seat);
        packed_through = rtk_stream_pack(stream, packed_through, out, RTK_MAX_MESSAGE);
    }
}

void rtk_status_send(rtk_session *session, rtk_link *link) {
    begin_status(session, link);
    if (shares_progress(session, link)) {
        for (uint32_t seat = 0; seat < session->desc.seats; seat++)
            if (sends_stream(session, link, seat)) put_stream(session, link, seat);
    }
    rtk_message_send(session, link);
    link->status_sent_at = session->now;
}

/* Receiving */

/* The furthest tick that a part of this seat's stream may reach. */
static int64_t furthest_tick_of_part(const rtk_session *session, const rtk_link *link, uint32_t seat) {
    const bool is_host = session->desc.is_host;

    /* The host writes a guest's own stream only up to its join. */
    if (!is_host && rtk_link_is_seated_in(link, seat)) return link->join_tick;

    const int64_t max_lead =
        is_host ? session->desc.prediction + RTK_MAX_INPUT_DELAY + SPARE_LEAD_TICKS : RTK_MAX_LAG;
    const int64_t furthest = rtk_session_tick(session) + max_lead;
    return RTK_MAX(furthest, session->streams[seat].complete_through);
}

static bool receive_stream_part(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const uint32_t seat = (uint32_t)rtk_get_number(in, session->desc.seats - 1);
    if (in->failed) return rtk_fail_malformed(offence);
    if (is_host && !rtk_link_is_seated_in(link, seat))
        return rtk_fail_offence(offence, "tried to speak for another player");

    const rtk_stream_rules rules = {.sim = session->sim,
                                    .allocator = session->allocator,
                                    .from_host = !is_host,
                                    .furthest_tick = furthest_tick_of_part(session, link, seat)};

    /* Once a guest writes its own stream, a late part of that stream is only checked. */
    if (!is_host && rtk_session_plays_in(session, seat)) {
        rtk_stream lacks_nothing = {.complete_through = INT64_MAX, .forgotten_through = INT64_MAX};
        return rtk_stream_unpack(&lacks_nothing, in, &rules, offence);
    }

    rtk_stream *stream = &session->streams[seat];
    const int64_t complete_before = stream->complete_through;
    if (!rtk_stream_unpack(stream, in, &rules, offence)) return false;

    const int64_t new_ticks = stream->complete_through - complete_before;
    const int64_t paid_ns = new_ticks * 2 * RTK_SECOND / session->desc.tick_rate;
    link->debt_ns = RTK_MAX(link->debt_ns - paid_ns, 0);
    return true;
}

bool rtk_status_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const bool is_newest = receive_stamps(session, &link->ping, in);
    const uint64_t pieces_acknowledged = rtk_get_number(in, link->parcels.pieces_sent);
    if (in->failed) return rtk_fail_malformed(offence);
    link->parcels.pieces_acknowledged = RTK_MAX(link->parcels.pieces_acknowledged, pieces_acknowledged);
    if (!in->left || !shares_progress(session, link)) return true;

    const bool is_valid = is_host ? receive_guest_progress(session, link, in)
                                  : receive_host_progress(session, link, in, is_newest);
    if (!is_valid) return rtk_fail_malformed(offence);

    /* A guest whose progress has just shown a desync has no seat left to speak for. */
    while (in->left && link->state == RTK_LINK_OPEN)
        if (!receive_stream_part(session, link, in, offence)) return false;

    /* The seat is the guest's to write once it has all that came before. */
    if (!is_host && link->is_seated && session->streams[link->seat].complete_through >= link->join_tick)
        session->stats.player = link->seat;
    return true;
}
