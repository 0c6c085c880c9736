#include "net/guest.h"

void rtk_guest_receive_farewell(rtk_session *session, rtk_unpacker *in) {
    const char *reason = rtk_get_text(in, RTK_MAX_MESSAGE);
    rtk_fail(rtk_session_error(session), RTK_ERROR_SYSTEM, "%s by the host: %s",
             session->timeline ? "dropped" : "refused", reason);
}

void rtk_guest_lose_host(rtk_session *session, bool on_purpose) {
    const rtk_link *link = &session->links[0];
    assert(!session->desc.is_host);

    if (on_purpose && session->timeline && link->state == RTK_LINK_OPEN)
        session->host_has_left = true;
    else if (link->state == RTK_LINK_NONE)
        rtk_fail(rtk_session_error(session), RTK_ERROR_SYSTEM, "the host did not answer");
    else
        rtk_fail(rtk_session_error(session), RTK_ERROR_SYSTEM, "the connection to the host was lost");
}

/* All that a host confirmed before it left is still played. True once that is done. */
static bool play_out(rtk_session *session) {
    const int64_t confirmed = session->stats.confirmed;
    session->pacing.host_tick = confirmed + 1;
    session->pacing.host_position = (double)(confirmed + 1);
    session->pacing.position = (double)(confirmed + 1);

    if (rtk_session_is_finished(session)) return true;
    if (session->stats.phase == RTK_SESSION_PLAYING && session->settled < confirmed) return false;

    rtk_tell(rtk_session_reporter(session), RTK_OK, "the host has left, so the match ends at tick %" PRId64,
             RTK_MAX(session->settled, 0));
    return true;
}

static bool has_timed_out(const rtk_session *session, const rtk_link *link) {
    if (link->state < RTK_LINK_OPEN) return session->now - link->state_began_at > RTK_GREETING_NS;
    return session->now - link->received_at > RTK_SILENCE_NS;
}

bool rtk_guest_supervise(rtk_session *session) {
    const rtk_link *link = &session->links[0];
    if (session->host_has_left) return play_out(session);
    if (has_timed_out(session, link)) {
        rtk_guest_lose_host(session, false);
        return false;
    }
    if (!rtk_session_is_finished(session)) return false;

    /* It stays until the host has all of its events, and has checked all of its hashes. */
    const int64_t last_tick = session->desc.last_tick;
    const bool host_has_its_events = !link->is_seated || link->acknowledged[link->seat] >= last_tick;
    return host_has_its_events && link->agreed_through >= last_tick;
}
