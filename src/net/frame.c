/* One frame of a session: receive, play, supervise, send and measure. A step that fails notes that in the
 * session, and the later steps are then skipped. */
#include "net/arrival.h"
#include "net/delay.h"
#include "net/guest.h"
#include "net/host.h"
#include "net/parcel.h"
#include "net/receive.h"
#include "net/rollback.h"
#include "net/roster.h"
#include "net/status.h"
#include "net/welcome.h"
#include "timeline/operations.h"

/* After a longer gap between frames, this peer's own loop was blocked, which it must not blame on the others.
 */
#define LONGEST_FRAME_NS (RTK_SECOND / 4)
/* A silent peer gets only so few statuses, with no events, or they would pile up on its way. */
#define SILENT_INTERVAL_NS (RTK_SECOND / 10)

/* So that a flood cannot keep a frame from ending. */
enum { MAX_DELIVERIES_PER_FRAME = 8192 };
/* On all links together, so that sending states takes only a part of a frame. */
enum { MAX_PIECES_PER_FRAME = 512 };

/* No greeting can be answered without the secret, so all packets wait for it. A clock of the game's own may
 * be a simulated one, on which the work must take no time, so with such a clock the frame waits instead. */
static bool has_secret(rtk_session *session) {
    const bool waits = session->desc.timeline.clock.now != NULL;
    return !session->derivation ||
           rtk_seal_collect_secret(&session->derivation, waits, session->secret, rtk_session_error(session));
}

static void receive(rtk_session *session) {
    const rtk_transport *transport = &session->desc.transport;
    for (int count = 0; count < MAX_DELIVERIES_PER_FRAME && rtk_session_is_running(session); count++) {
        rtk_delivery delivery = {0};
        if (!transport->poll(transport->user, &delivery)) return;
        rtk_receive_delivery(session, &delivery);
    }
}

static void supervise(rtk_session *session, int64_t elapsed_ns) {
    const bool is_over =
        session->desc.is_host ? rtk_host_supervise(session, elapsed_ns) : rtk_guest_supervise(session);
    if (is_over) rtk_session_leave(session, rtk_session_error(session));
}

static bool is_status_due(const rtk_session *session, const rtk_link *link, bool is_rare) {
    const int64_t tick_ns = RTK_SECOND / session->desc.tick_rate;
    const int64_t usual_interval_ns = session->has_news ? tick_ns / 2 : 2 * tick_ns;
    return session->awake - link->status_sent_at >=
           (is_rare ? SILENT_INTERVAL_NS : RTK_MIN(usual_interval_ns, SILENT_INTERVAL_NS));
}

static bool waits_for_its_state(const rtk_session *session, const rtk_link *link) {
    const bool replays =
        session->desc.is_host && rtk_sim_replays_its_past(session->sim) && link->replayed < RTK_WHOLE_PAST;
    return link->state == RTK_LINK_OPEN && (replays || rtk_parcel_is_long(link));
}

static void send_to(rtk_session *session, rtk_link *link) {
    const bool is_silent = rtk_session_finds_silent(session, link);
    if (session->desc.is_host && link->state == RTK_LINK_OPEN && !is_silent) rtk_roster_send(session, link);

    /* A status would repeat all events since the welcome to a guest that cannot use them yet. In its place, a
     * receipt shows that the host is there. */
    const bool is_welcoming = waits_for_its_state(session, link);
    const bool is_due = is_status_due(session, link, is_silent || is_welcoming);
    if (link->parcels.owes_receipt || (is_due && (is_welcoming || link->parcels.incoming_size)))
        rtk_parcel_send_receipt(session, link);

    if (is_due && session->arrival) rtk_arrival_send_progress(session, link);
    if (is_due && is_welcoming) link->status_sent_at = session->awake;
    if (is_due && !is_welcoming) rtk_status_send(session, link);
}

static bool carries_messages(const rtk_link *link) {
    return link->state == RTK_LINK_OPEN || link->state == RTK_LINK_DESYNCED;
}

static uint32_t count_parcels(const rtk_session *session) {
    uint32_t count = 0;
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        count += carries_messages(link) && rtk_parcel_is_sending(link);
    return count;
}

static void send_pieces(rtk_session *session, bool of_long_parcels) {
    const uint32_t parcels = count_parcels(session);
    for (rtk_link *link = session->links; parcels && link < session->links + RTK_MAX_PEERS; link++)
        if (carries_messages(link) && rtk_parcel_is_sending(link) &&
            rtk_parcel_is_long(link) == of_long_parcels)
            rtk_parcel_send_pieces(session, link, MAX_PIECES_PER_FRAME / parcels);
}

static void list_match(const rtk_session *session) {
    rtk_listing listing = {.seats = session->desc.seats,
                           .players = session->stats.player != RTK_NO_SEAT,
                           .needs_key = session->has_key,
                           .is_playing = session->stats.phase == RTK_SESSION_PLAYING,
                           .is_compatible = true};
    memcpy(listing.name, session->self.name, sizeof listing.name);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        listing.players += session->seats[seat].is_taken;

    const rtk_transport *transport = &session->desc.transport;
    transport->list(transport->user, session->desc.program, session->desc.rules, &listing);
}

static void send_to_all(rtk_session *session) {
    rtk_roster_update(session);
    if (session->desc.is_host) session->delay.advised = rtk_delay_advise(session, NULL);

    /* A short welcome comes before its guest's first status. A long one must not delay anyone's. */
    send_pieces(session, false);
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        if (carries_messages(link)) send_to(session, link);
    send_pieces(session, true);
    session->has_news = false;

    const rtk_transport *transport = &session->desc.transport;
    if (session->desc.is_host && transport->list) list_match(session);
    if (transport->flush) transport->flush(transport->user);
}

static void measure_links(rtk_session *session) {
    rtk_session_stats *stats = &session->stats;
    stats->peers = 0;
    stats->ping_ns = 0;
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (link->state != RTK_LINK_OPEN) continue;
        stats->peers++;
        stats->ping_ns = RTK_MAX(stats->ping_ns, link->ping.round_trip_ns);
    }
}

/* Once a second has passed, gives its figures to the statistics and begins the next. */
static void measure_second(rtk_session *session) {
    rtk_session_stats *stats = &session->stats;
    rtk_measured_second *second = &session->second;
    const int64_t length_ns = session->now - second->began_at;
    if (length_ns < RTK_SECOND) return;

    const double seconds = (double)length_ns / (double)RTK_SECOND;
    stats->sent_per_second = (uint32_t)((double)(stats->sent - second->sent_before) / seconds);
    stats->received_per_second = (uint32_t)((double)(stats->received - second->received_before) / seconds);
    stats->rollback = second->deepest_rollback;

    *second = (rtk_measured_second){
        .began_at = session->now, .sent_before = stats->sent, .received_before = stats->received};
}

bool rtk_session_advance(rtk_session *session, rtk_error *error) {
    if (session->timeline && !rtk_timeline_may_change(session->timeline, error)) return false;
    const int64_t now = rtk_clock_now(&session->desc.timeline.clock);
    const int64_t elapsed_ns = now - session->now;
    const int64_t awake_ns = RTK_MIN(elapsed_ns, LONGEST_FRAME_NS);
    session->now = now;
    session->frame_ns = awake_ns;
    session->awake += awake_ns;
    session->was_blocked = elapsed_ns > awake_ns;

    session->is_in_frame = true;
    rtk_arrival_advance(session);
    if (has_secret(session)) receive(session);
    if (rtk_session_is_running(session) && session->stats.phase == RTK_SESSION_PLAYING)
        rtk_rollback_play(session, elapsed_ns);
    if (rtk_session_is_running(session)) supervise(session, awake_ns);
    rtk_welcome_pack(session);
    if (rtk_session_is_running(session)) send_to_all(session);
    measure_links(session);
    measure_second(session);
    session->is_in_frame = false;

    if (session->failure.status == RTK_OK) return !session->is_leaving || rtk_session_leave(session, error);
    rtk_session_leave(session, NULL);
    return rtk_fail_with(error, &session->failure);
}
