#include "net/host.h"

#include "net/link.h"
#include "net/seats.h"

#include <stdio.h>

#define MAX_DEBT_NS RTK_SILENCE_NS
#define MAX_CATCH_UP_NS (8 * RTK_SILENCE_NS)

void rtk_host_drop(rtk_session *session, rtk_link *link, const char *reason) {
    assert(session->desc.is_host);
    rtk_seats_vacate(session, link);

    /* Before the keys are agreed, the guest can work out the reason for itself. */
    if (link->state != RTK_LINK_GREETING) {
        rtk_put_text(rtk_message_begin(session, RTK_MESSAGE_FAREWELL), reason);
        rtk_message_send(session, link);
    }
    rtk_link_set_state(session, link, RTK_LINK_PARTING);
}

void rtk_host_expel(rtk_session *session, rtk_link *link, const char *deed) {
    char name[24];
    if (link->seat != RTK_NO_SEAT)
        snprintf(name, sizeof name, "player %" PRId32, link->seat);
    else
        snprintf(name, sizeof name, "%s", link->state >= RTK_LINK_OPEN ? "a spectator" : "a newcomer");
    rtk_tell(rtk_session_reporter(session), RTK_ERROR_DATA, "%s was dropped: it %s", name, deed);

    rtk_error reason;
    rtk_fail(&reason, RTK_ERROR_DATA, "this peer %s", deed);
    rtk_host_drop(session, link, reason.message);
}

/* The tick through which a guest has every stream, and agrees with the host. */
static int64_t progress_of(const rtk_session *session, const rtk_link *link) {
    int64_t tick = link->agreed_through;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        tick = RTK_MIN(tick, link->acknowledged[seat]);
    return tick;
}

/* Only the player that all others wait for is to blame for a stall. */
static bool holds_up_the_match(const rtk_session *session, const rtk_link *link) {
    return link->state == RTK_LINK_OPEN && link->is_seated && session->stats.stalled &&
           session->streams[link->seat].complete_through <= session->stats.confirmed;
}

/* What a guest has done to be expelled, or NULL. */
static const char *find_broken_limit(const rtk_session *session, const rtk_link *link) {
    const int64_t state_age_ns = session->now - link->state_began_at;
    if (link->state < RTK_LINK_OPEN)
        return state_age_ns > RTK_GREETING_NS ? "did not say hello in time" : NULL;
    if (session->now - link->received_at > RTK_SILENCE_NS) return "fell silent";
    if (link->state == RTK_LINK_DESYNCED) return state_age_ns > RTK_SILENCE_NS ? "is out of step" : NULL;

    const bool is_catching_up = link->seat != RTK_NO_SEAT && !link->is_ready;
    if (link->debt_ns > MAX_DEBT_NS) return "held up the match";
    if (is_catching_up && state_age_ns > MAX_CATCH_UP_NS) return "did not catch up";
    if (progress_of(session, link) < session->settled - RTK_MAX_LAG) return "fell too far behind";
    return NULL;
}

static void enforce_limits(rtk_session *session, rtk_link *link, int64_t elapsed_ns) {
    if (link->state == RTK_LINK_PARTING) {
        if (session->now - link->state_began_at > RTK_PARTING_NS) rtk_link_close(session, link);
        return;
    }

    if (holds_up_the_match(session, link)) link->debt_ns += elapsed_ns;
    const char *deed = find_broken_limit(session, link);
    if (deed) rtk_host_expel(session, link, deed);
}

static bool all_guests_have_finished(const rtk_session *session) {
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (link->state == RTK_LINK_NONE) continue;
        if (link->state != RTK_LINK_OPEN || progress_of(session, link) < session->desc.last_tick)
            return false;
    }
    return true;
}

bool rtk_host_supervise(rtk_session *session, int64_t elapsed_ns) {
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        if (link->state != RTK_LINK_NONE) enforce_limits(session, link, elapsed_ns);
    rtk_seats_fill(session);
    if (!rtk_session_is_finished(session)) return false;

    /* The host stays a while after its last tick, since guests may still lack events. */
    if (session->finished_at < 0) session->finished_at = session->now;
    return all_guests_have_finished(session) || session->now - session->finished_at > RTK_SILENCE_NS;
}
