/* The one unreliable message: the sender's clock, what it has received, and the events that the other end
 * lacks. */
#include "net/session.h"

enum {
    FRACTIONS = 256,
    MOST_PACKETS = 8,
    LEAST_ROOM = RTK_MAX_TICK_BYTES + 32,
    SPARE_TICKS = 8,
    READY_WITHIN = 4
};

static uint16_t stamp_now(const rtk_session *session) { return (uint16_t)(session->now / RTK_MILLISECOND); }

static void put_host_part(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    const int64_t tick = rtk_session_tick(session);
    rtk_put(out, session->stats.phase == RTK_SESSION_PLAYING);
    rtk_put_tick(out, tick);
    rtk_put_fixed(out, (uint64_t)(session->stats.fraction * (FRACTIONS - 1)), 1);
    rtk_put_tick(out, link->checked);
    rtk_put(out, link->is_seated ? (uint64_t)link->seat + 1 : 0);
    if (!link->is_seated) return;
    rtk_put_tick(out, link->joined_at);
    rtk_put_tick(out, session->streams[link->seat].through);
}

static void put_guest_part(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    const int64_t comparable = RTK_MIN(rtk_session_hashed(session),
                                       session->host_tick - (session->host_tick != session->last_of_all)),
                  hashed = RTK_CLAMP(comparable, link->checked, link->checked + RTK_MOST_COMPARED),
                  least = session->stats.confirmed;
    rtk_put(out, link->has_stamp && rtk_session_tick(session) >= session->host_tick - READY_WITHIN);
    rtk_put_tick(out, hashed);
    rtk_put_fixed(out, rtk_session_hash_of(session, hashed)->sum, 8);
    rtk_put_tick(out, least);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        rtk_put(out, (uint64_t)(session->streams[seat].through - least));
}

static rtk_packer *begin_status(rtk_session *session, const rtk_link *link) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_STATUS);
    rtk_put_fixed(out, stamp_now(session), 2);
    /* The other end's newest stamp, moved on by the time that it has waited here. */
    rtk_put(out, link->has_stamp
                     ? 1 + (uint16_t)(link->stamp + (session->now - link->stamp_at) / RTK_MILLISECOND)
                     : 0);
    rtk_put(out, link->pieces_received);
    if (session->timeline && link->state == RTK_LINK_OPEN)
        (session->desc.is_host ? put_host_part : put_guest_part)(session, link, out);
    return out;
}

static bool owes(const rtk_session *session, const rtk_link *link, uint32_t seat) {
    if (!session->timeline || link->state != RTK_LINK_OPEN) return false;
    return session->desc.is_host
               ? !link->is_seated || link->seat != (int32_t)seat || link->acks[seat] < link->joined_at
               : session->stats.player == (int32_t)seat;
}

void rtk_status_send(rtk_session *session, rtk_link *link) {
    rtk_packer *out = begin_status(session, link);
    link->sent_at = session->now;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        const rtk_stream *stream = &session->streams[seat];
        int64_t after = link->acks[seat];
        for (int packets = 0; owes(session, link, seat) && after < stream->through && packets < MOST_PACKETS;
             packets++) {
            if (packets || out->bytes.count + LEAST_ROOM > RTK_MAX_MESSAGE) {
                rtk_message_send(session, link);
                begin_status(session, link);
            }
            rtk_put(out, seat);
            after = rtk_stream_pack(stream, after, out, RTK_MAX_MESSAGE);
        }
    }
    rtk_message_send(session, link);
}

/* True if it is the newest so far. */
static bool take_stamps(const rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    const uint16_t stamp = (uint16_t)rtk_get_fixed(in, 2);
    const uint64_t echo = rtk_get_number(in, UINT16_MAX + 1);
    if (link->has_stamp && (int16_t)(stamp - link->stamp) <= 0) return false;
    link->has_stamp = true;
    link->stamp = stamp;
    link->stamp_at = session->now;
    const int64_t ping = RTK_CLAMP((int16_t)(stamp_now(session) - (echo - 1)), 0, 2000) * RTK_MILLISECOND;
    /* A frozen peer's old packets say nothing of the link, so the estimate rises slowly. */
    if (echo)
        link->ping_ns += link->has_ping
                             ? (RTK_MIN(ping, link->ping_ns + 20 * RTK_MILLISECOND) - link->ping_ns) / 16
                             : ping;
    link->has_ping |= echo != 0;
    return true;
}

static bool take_host_part(rtk_session *session, rtk_link *link, rtk_unpacker *in, bool is_newest) {
    const bool is_playing = rtk_get_number(in, 1);
    const int64_t tick = rtk_get_tick(in);
    const double fraction = (double)rtk_get_fixed(in, 1) / FRACTIONS;
    const int64_t checked = rtk_get_tick(in);
    const int32_t seat =
        (int32_t)rtk_get_number(in, session->desc.is_spectator ? 0 : session->desc.seats) - 1;
    const int64_t joined_at = seat < 0 ? 0 : rtk_get_tick(in), ack = seat < 0 ? 0 : rtk_get_tick(in);
    if (in->failed || checked > RTK_MAX(link->checked, rtk_session_hashed(session)) ||
        (link->is_seated && seat >= 0 && (seat != link->seat || joined_at != link->joined_at)))
        return false;
    if (is_playing) session->stats.phase = RTK_SESSION_PLAYING;
    if (is_newest) rtk_session_follow(session, tick, (double)tick + fraction);
    link->checked = RTK_MAX(link->checked, checked);
    if (seat < 0) return true;
    link->is_seated = true;
    link->seat = seat;
    link->joined_at = joined_at;
    link->acks[seat] = RTK_MAX(link->acks[seat], ack);
    return ack <= RTK_MAX(session->streams[seat].through, joined_at);
}

static bool take_guest_part(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    const bool is_ready = rtk_get_number(in, 1);
    const int64_t hashed = rtk_get_tick(in);
    const uint64_t sum = rtk_get_fixed(in, 8);
    const int64_t least = rtk_get_tick(in);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        const int64_t ack = least + (int64_t)rtk_get_number(in, UINT32_MAX);
        const bool is_own = link->is_seated && link->seat == (int32_t)seat;
        if (in->failed || (ack > session->streams[seat].through && !is_own)) return false;
        link->acks[seat] = RTK_MAX(link->acks[seat], RTK_MIN(ack, session->streams[seat].through));
    }
    if (hashed > link->checked + RTK_MOST_COMPARED) return false;
    link->is_ready |= is_ready;
    rtk_desync_check(session, link, hashed, sum);
    return true;
}

static bool take_part(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const int32_t seat = (int32_t)rtk_get_number(in, session->desc.seats - 1);
    if (in->failed) return rtk_fail_malformed(offence);
    if (is_host && (!link->is_seated || seat != link->seat))
        return rtk_fail(offence, RTK_ERROR_DATA, "tried to speak for another player");
    rtk_stream *stream = &session->streams[seat];
    const int64_t before = stream->through,
                  ahead = is_host ? session->desc.prediction + RTK_MAX_INPUT_DELAY + SPARE_TICKS
                                  : RTK_HISTORY / 2;
    /* The host has a guest's own stream only up to its join. */
    const rtk_stream_rules rules = {session->sim, session->allocator, !is_host,
                                    !is_host && link->is_seated && seat == link->seat
                                        ? link->joined_at
                                        : RTK_MAX(rtk_session_tick(session) + ahead, before)};
    if (!is_host && session->stats.player == seat)
        return rtk_stream_unpack(&(rtk_stream){.through = INT64_MAX, .kept_after = INT64_MAX}, in, &rules,
                                 offence);
    if (!rtk_stream_unpack(stream, in, &rules, offence)) return false;
    link->debt_ns =
        RTK_MAX(link->debt_ns - (stream->through - before) * 2 * RTK_SECOND / session->desc.tick_rate, 0);
    return true;
}

bool rtk_status_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host, is_newest = take_stamps(session, link, in);
    const uint64_t taken = rtk_get_number(in, link->pieces_sent);
    if (in->failed) return rtk_fail_malformed(offence);
    link->pieces_taken = RTK_MAX(link->pieces_taken, taken);
    if (!in->left || !session->timeline || link->state != RTK_LINK_OPEN) return true;
    if (!(is_host ? take_guest_part(session, link, in) : take_host_part(session, link, in, is_newest)))
        return rtk_fail_malformed(offence);
    while (in->left && link->state == RTK_LINK_OPEN)
        if (!take_part(session, link, in, offence)) return false;
    /* The seat is the guest's to write once it has all that came before. */
    if (!is_host && link->is_seated && session->streams[link->seat].through >= link->joined_at)
        session->stats.player = link->seat;
    return true;
}
