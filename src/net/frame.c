/* One frame of a session: receive, play, supervise, send and measure. A step that fails notes that in the
 * session, and the later steps are then skipped. */
#include "net/guest.h"
#include "net/host.h"
#include "net/parcel.h"
#include "net/receive.h"
#include "net/rollback.h"
#include "net/status.h"
#include "timeline/operations.h"

/* So that a flood cannot keep a frame from ending. */
enum { MAX_DELIVERIES_PER_FRAME = 8192 };

static void receive(rtk_session *session) {
    const rtk_transport *transport = &session->desc.transport;
    for (int count = 0; count < MAX_DELIVERIES_PER_FRAME && rtk_session_is_running(session); count++) {
        rtk_delivery delivery;
        if (!transport->poll(transport->user, &delivery)) return;
        rtk_receive_delivery(session, &delivery);
    }
}

static void supervise(rtk_session *session, int64_t elapsed_ns) {
    const bool is_over =
        session->desc.is_host ? rtk_host_supervise(session, elapsed_ns) : rtk_guest_supervise(session);
    if (is_over) rtk_session_leave(session, rtk_session_error(session));
}

static void send_to_all(rtk_session *session) {
    const rtk_transport *transport = &session->desc.transport;
    const int64_t tick_ns = RTK_SECOND / session->desc.tick_rate;
    const int64_t status_interval_ns = session->has_news ? tick_ns / 2 : 2 * tick_ns;

    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (link->state != RTK_LINK_OPEN && link->state != RTK_LINK_DESYNCED) continue;
        if (rtk_parcel_is_sending(link)) rtk_parcel_send_pieces(session, link);
        if (session->now - link->status_sent_at >= status_interval_ns) rtk_status_send(session, link);
    }

    session->has_news = false;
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
    session->now = now;

    receive(session);
    if (rtk_session_is_running(session) && session->stats.phase == RTK_SESSION_PLAYING)
        rtk_rollback_play(session, elapsed_ns);
    if (rtk_session_is_running(session)) supervise(session, elapsed_ns);
    if (rtk_session_is_running(session)) send_to_all(session);
    measure_links(session);
    measure_second(session);

    if (session->failure.status == RTK_OK) return true;
    rtk_session_leave(session, NULL);
    return rtk_fail_with(error, &session->failure);
}
