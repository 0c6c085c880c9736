#include "net/status.h"

#include "net/delay.h"
#include "net/desync.h"
#include "net/link.h"
#include "net/pacing.h"
#include "net/turn.h"

#include <limits.h>

#define MAX_PING_RISE_NS (20 * RTK_MILLISECOND)

enum {
    MAX_PING_MS = 2000,
    PING_SMOOTHING = 16,  /* a sample moves the estimate by one part in this many */
    FRACTION_STEPS = 256, /* a fraction of a tick takes one byte */
    STAMP_BYTES = 3,
    STAMP_MASK = (1 << 8 * STAMP_BYTES) - 1,
    CAUGHT_UP_WITHIN_TICKS = 4,
    SPARE_LEAD_TICKS = 8, /* that a guest's stream may be ahead, on top of what the settings explain */
    MAX_PACKETS_PER_SEAT = 8,
    MIN_PART_ROOM = RTK_MAX_TICK_BYTES + 32 /* enough for one full tick */
};

/* Stamps */

static uint32_t stamp_now(const rtk_session *session) {
    return (uint32_t)(session->now / RTK_MILLISECOND) & STAMP_MASK;
}

/* The echo is the other end's newest stamp, moved on by the time that it has waited here, modulo 2^16. On the
 * wire it is one more, and 0 means none. */
static void put_stamps(const rtk_session *session, const rtk_ping *ping, rtk_packer *out) {
    uint64_t echo = 0;
    if (ping->has_stamp) {
        const int64_t waited_ms = (session->now - ping->stamp_received_at) / RTK_MILLISECOND;
        echo = (uint64_t)(uint16_t)(ping->stamp + waited_ms) + 1;
    }
    rtk_put_fixed(out, stamp_now(session), STAMP_BYTES);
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
    const uint32_t stamp = (uint32_t)rtk_get_fixed(in, STAMP_BYTES);
    const uint64_t echo = rtk_get_number(in, UINT16_MAX + 1);
    if (ping->has_stamp && ((stamp - ping->stamp - 1) & STAMP_MASK) > STAMP_MASK / 2) return false;

    ping->has_stamp = true;
    ping->stamp = stamp;
    ping->stamp_received_at = session->now;
    if (echo && !session->was_blocked) {
        const int64_t round_trip_ms = (int16_t)(stamp_now(session) - (uint16_t)(echo - 1));
        add_ping_sample(ping, RTK_CLAMP(round_trip_ms, 0, MAX_PING_MS) * RTK_MILLISECOND);
    }
    return true;
}

/* The host's progress: where it is, what it has settled, how far the guest agrees with it, and the guest's
 * turn */

static void put_host_progress(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    const int64_t tick = rtk_session_tick(session);
    rtk_put(out, session->stats.phase == RTK_SESSION_PLAYING);
    rtk_put_tick(out, tick);
    rtk_put_fixed(out, (uint64_t)(session->stats.fraction * (FRACTION_STEPS - 1)), 1);
    rtk_put(out, (uint64_t)(tick - session->settled));
    rtk_put(out, (uint64_t)(tick - link->agreed_through));

    rtk_put(out, link->turn);
    if (!link->turn) return;
    rtk_put(out, (uint64_t)link->seat);
    rtk_put_tick(out, link->turn_tick);
    rtk_put_tick(out, session->streams[link->seat].complete_through);
    rtk_put(out, rtk_delay_advise(session, link));
}

typedef struct {
    bool is_playing;
    int64_t tick;
    double fraction;
    int64_t settled, agreed_through;
    rtk_turn turn;
    int64_t acknowledged; /* of the guest's own stream */
    uint32_t advised_delay;
} host_progress;

static host_progress get_host_progress(const rtk_session *session, rtk_unpacker *in) {
    host_progress host = {.is_playing = rtk_get_number(in, 1)};
    host.tick = rtk_get_tick(in);
    host.fraction = (double)rtk_get_fixed(in, 1) / FRACTION_STEPS;
    host.settled = host.tick - (int64_t)rtk_get_number(in, UINT32_MAX);
    host.agreed_through = host.tick - (int64_t)rtk_get_number(in, UINT32_MAX);

    host.turn.number = (uint32_t)rtk_get_number(in, session->desc.is_spectator ? 0 : UINT32_MAX - 1);
    if (!host.turn.number) return host;
    host.turn.seat = (int32_t)rtk_get_number(in, session->desc.seats - 1);
    host.turn.tick = rtk_get_tick(in);
    host.acknowledged = rtk_get_tick(in);
    host.advised_delay = (uint32_t)rtk_get_number(in, RTK_MAX_INPUT_DELAY);
    return host;
}

typedef enum { PROGRESS_MALFORMED, PROGRESS_OUT_OF_TURN, PROGRESS_TAKEN } progress_outcome;

static progress_outcome receive_host_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in,
                                              bool is_newest) {
    const host_progress host = get_host_progress(session, in);
    const bool agrees_too_far = host.agreed_through > link->agreed_through &&
                                host.agreed_through > rtk_session_hashed_through(session);
    if (in->failed || agrees_too_far) return PROGRESS_MALFORMED;
    if (host.turn.number < link->turn) return PROGRESS_OUT_OF_TURN;
    if (host.turn.number && !rtk_turn_follow(session, link, host.turn)) return PROGRESS_MALFORMED;

    if (host.is_playing) session->stats.phase = RTK_SESSION_PLAYING;
    if (is_newest) rtk_pacing_follow_host(session, host.tick, host.fraction);
    if (is_newest) session->delay.advised = host.advised_delay;
    session->settled_by_host = RTK_MAX(session->settled_by_host, host.settled);
    link->agreed_through = RTK_MAX(link->agreed_through, host.agreed_through);
    if (!rtk_link_has_turn(link)) return PROGRESS_TAKEN;

    if (host.acknowledged > RTK_MAX(session->streams[link->seat].complete_through, link->turn_tick))
        return PROGRESS_MALFORMED;
    link->acknowledged[link->seat] = RTK_MAX(link->acknowledged[link->seat], host.acknowledged);
    return PROGRESS_TAKEN;
}

/* A guest's progress: where it is, the sum of its hashes, and how much it has of each stream */

static void put_guest_progress(const rtk_session *session, const rtk_link *link, rtk_packer *out) {
    const int64_t tick = rtk_session_tick(session);
    rtk_put(out, link->turn);
    rtk_put_tick(out, tick);
    rtk_put(out, rtk_delay_affordable_depth(session));

    const int64_t compared_tick = RTK_CLAMP(rtk_session_hashed_through(session), link->agreed_through,
                                            link->agreed_through + RTK_MAX_COMPARED_TICKS);
    rtk_put(out, (uint64_t)(tick - compared_tick));
    rtk_put_fixed(out, rtk_session_hash_of(session, compared_tick)->sum, 8);

    const int64_t known = rtk_session_known_through(session);
    rtk_put_tick(out, known);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        rtk_put(out, (uint64_t)(session->streams[seat].complete_through - known));
}

/* False if it is malformed. Until a guest knows that its turn is over, what it has of its own stream is not
 * what the host has. */
static bool receive_acknowledgements(const rtk_session *session, rtk_link *link, rtk_unpacker *in,
                                     uint32_t turn) {
    const int64_t known = rtk_get_tick(in);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        const int64_t guest_has = known + (int64_t)rtk_get_number(in, UINT32_MAX);
        const int64_t host_has = session->streams[seat].complete_through;
        const bool was_writing = turn % 2 && link->seat == (int32_t)seat;
        if (in->failed || (guest_has > host_has && !was_writing)) return false;
        if (!was_writing || turn == link->turn)
            link->acknowledged[seat] = RTK_MAX(link->acknowledged[seat], RTK_MIN(guest_has, host_has));
    }
    return true;
}

/* A long past leaves a guest far behind, so it has time for as long as it gains on the host. */
static void follow_catching_up(const rtk_session *session, rtk_link *link, int64_t lag) {
    if (!rtk_sim_replays_its_past(session->sim) || link->turn) return;
    if (link->replayed == RTK_WHOLE_PAST && lag >= link->least_lag) return;
    link->replayed = RTK_WHOLE_PAST;
    link->least_lag = RTK_MAX(lag, 0);
    link->behind_since = session->awake;
}

static progress_outcome receive_guest_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    const uint32_t turn = (uint32_t)rtk_get_number(in, link->turn);
    const int64_t tick = rtk_get_tick(in);
    const uint32_t affordable_depth = (uint32_t)rtk_get_number(in, RTK_MAX_PREDICTION);
    const int64_t compared_tick = tick - (int64_t)rtk_get_number(in, UINT32_MAX);
    const uint64_t sum = rtk_get_fixed(in, 8);
    if (!receive_acknowledgements(session, link, in, turn) ||
        compared_tick > link->agreed_through + RTK_MAX_COMPARED_TICKS)
        return PROGRESS_MALFORMED;

    const bool is_in_turn = turn == link->turn;
    const int64_t ticks_under_way = link->ping.round_trip_ns * session->desc.tick_rate / RTK_SECOND;
    link->has_caught_up |=
        is_in_turn && tick + ticks_under_way + CAUGHT_UP_WITHIN_TICKS >= rtk_session_tick(session);
    link->affordable_depth = affordable_depth;
    follow_catching_up(session, link, rtk_session_tick(session) - tick);

    rtk_desync_check_sum(session, link, compared_tick, sum);
    return is_in_turn ? PROGRESS_TAKEN : PROGRESS_OUT_OF_TURN;
}

/* Sending */

static bool shares_progress(const rtk_session *session, const rtk_link *link) {
    return session->timeline && link->state == RTK_LINK_OPEN;
}

/* Writes all that comes before the stream parts. */
static void begin_status(rtk_session *session, const rtk_link *link, rtk_message_type type) {
    rtk_packer *out = rtk_message_begin(session, type);
    put_stamps(session, &link->ping, out);
    rtk_put(out, link->parcels.pieces_received);
    if (!shares_progress(session, link)) return;

    if (session->desc.is_host)
        put_host_progress(session, link, out);
    else
        put_guest_progress(session, link, out);
}

/* A guest sends its own stream. The host sends all others, and the guest's own up to its turn. */
static bool sends_stream(const rtk_session *session, const rtk_link *link, uint32_t seat) {
    if (!session->desc.is_host) return rtk_session_writes(session, seat);
    return !rtk_link_has_turn_in(link, seat) || link->acknowledged[seat] < link->turn_tick;
}

/* Adds what the other end lacks of a stream. Each status that fills up is sent, and another is begun. */
static void put_stream(rtk_session *session, rtk_link *link, uint32_t seat, rtk_message_type type) {
    const rtk_stream *stream = &session->streams[seat];
    rtk_packer *out = &session->message;
    const int most_parts = type == RTK_MESSAGE_STATUS ? MAX_PACKETS_PER_SEAT : INT_MAX;
    int64_t packed_through = link->acknowledged[seat];

    for (int parts = 0; parts < most_parts && packed_through < stream->complete_through; parts++) {
        const bool is_full = parts > 0 || out->bytes.count + MIN_PART_ROOM > RTK_MAX_MESSAGE;
        if (is_full) {
            rtk_message_send(session, link);
            begin_status(session, link, type);
        }
        rtk_put(out, seat);
        packed_through = rtk_stream_pack(stream, packed_through, out, RTK_MAX_MESSAGE);
    }
}

static void send_status(rtk_session *session, rtk_link *link, rtk_message_type type, bool has_events) {
    begin_status(session, link, type);
    for (uint32_t seat = 0; has_events && seat < session->desc.seats; seat++)
        if (sends_stream(session, link, seat)) put_stream(session, link, seat, type);
    rtk_message_send(session, link);
    link->status_sent_at = session->awake;
}

void rtk_status_send(rtk_session *session, rtk_link *link) {
    send_status(session, link, RTK_MESSAGE_STATUS,
                shares_progress(session, link) && !rtk_session_finds_silent(session, link));
}

void rtk_status_send_last(rtk_session *session, rtk_link *link) {
    assert(session->desc.is_host && shares_progress(session, link));
    send_status(session, link, RTK_MESSAGE_LAST_STATUS, true);
}

/* Receiving */

/* The furthest tick that a part of this seat's stream may reach. */
static int64_t furthest_tick_of_part(const rtk_session *session, const rtk_link *link, uint32_t seat) {
    const bool is_host = session->desc.is_host;

    /* The host writes a guest's own stream only up to its turn. */
    if (!is_host && rtk_link_has_turn_in(link, seat)) return link->turn_tick;

    const int64_t max_lead = is_host ? session->desc.prediction + RTK_MAX_INPUT_DELAY + SPARE_LEAD_TICKS
                                     : 2 * (RTK_MAX_LAG + link->spare_lag);
    const int64_t furthest = rtk_session_tick(session) + max_lead;
    return RTK_MAX(furthest, session->streams[seat].complete_through);
}

static bool receive_stream_part(rtk_session *session, const rtk_link *link, rtk_unpacker *in,
                                rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const uint32_t seat = (uint32_t)rtk_get_number(in, session->desc.seats - 1);
    if (in->failed) return rtk_fail_malformed(offence);
    if (is_host && !rtk_link_has_turn_in(link, seat))
        return rtk_fail_offence(offence, "tried to speak for another player");

    const rtk_stream_rules rules = {.sim = session->sim,
                                    .allocator = session->allocator,
                                    .from_host = !is_host,
                                    .furthest_tick = furthest_tick_of_part(session, link, seat)};

    /* Once a guest writes its own stream, a late part of that stream is only checked. */
    if (!is_host && rtk_session_writes(session, seat)) {
        rtk_stream lacks_nothing = {.complete_through = INT64_MAX, .forgotten_through = INT64_MAX};
        return rtk_stream_unpack(&lacks_nothing, in, &rules, offence);
    }

    rtk_stream *stream = &session->streams[seat];
    const int64_t complete_before = stream->complete_through;
    if (!rtk_stream_unpack(stream, in, &rules, offence)) return false;

    const int64_t new_ticks = stream->complete_through - complete_before;
    const int64_t paid_ns = new_ticks * 2 * RTK_SECOND / session->desc.tick_rate;
    session->seats[seat].debt_ns = RTK_MAX(session->seats[seat].debt_ns - paid_ns, 0);
    return true;
}

bool rtk_status_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    const bool is_host = session->desc.is_host;
    const bool is_newest = receive_stamps(session, &link->ping, in);
    const uint64_t pieces_acknowledged = rtk_get_number(in, link->parcels.pieces_sent);
    if (in->failed) return rtk_fail_malformed(offence);
    link->parcels.pieces_acknowledged = RTK_MAX(link->parcels.pieces_acknowledged, pieces_acknowledged);
    if (!in->left || !shares_progress(session, link)) return true;

    const progress_outcome outcome = is_host ? receive_guest_progress(session, link, in)
                                             : receive_host_progress(session, link, in, is_newest);
    if (outcome != PROGRESS_TAKEN) return outcome == PROGRESS_OUT_OF_TURN || rtk_fail_malformed(offence);

    /* A guest whose progress has just shown a desync has no seat left to speak for. */
    while (in->left && link->state == RTK_LINK_OPEN)
        if (!receive_stream_part(session, link, in, offence)) return false;

    if (!is_host) rtk_turn_begin_if_due(session, link);
    return true;
}
