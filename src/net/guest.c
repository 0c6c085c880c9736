/* What only a guest does: asking to join, taking the host's state, and ending when the host goes. */
#include "net/session.h"

#include "state/convert.h"
#include "state/image.h"

void rtk_guest_say_hello(rtk_session *session, rtk_link *link) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_HELLO);
    rtk_put_text(out, session->desc.program);
    rtk_put_text(out, session->desc.rules);
    rtk_put(out, session->desc.tick_rate);
    rtk_put_fixed(out, session->tables, 8);
    rtk_put_fixed(out, session->constants, 8);
    rtk_put(out, session->desc.is_spectator);
    rtk_message_send(session, link);
}

void rtk_guest_hear_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    session->stats.seed = rtk_get_fixed(in, 8);
    session->constants_differ = rtk_get_fixed(in, 8) != session->constants;
    rtk_link_set_state(session, link, RTK_LINK_OPEN);
}

bool rtk_guest_hear_welcome(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence) {
    const int64_t last = session->last_of_all = rtk_get_tick(&in);
    const uint32_t players = (uint32_t)rtk_get_number(&in, RTK_MAX_PLAYERS),
                   prediction = (uint32_t)rtk_get_number(&in, RTK_MAX_PREDICTION);
    const int64_t through = rtk_get_tick(&in), base_tick = through + (int64_t)rtk_get_number(&in, 1);
    if (in.failed || !players || base_tick < 0) return rtk_fail_malformed(offence);
    if (last > 0 && (session->desc.last_tick <= 0 || session->desc.last_tick > last))
        session->desc.last_tick = last;
    if (session->desc.last_tick > 0 && through >= session->desc.last_tick)
        return rtk_fail(offence, RTK_ERROR_DATA, "is already past tick %" PRId64, session->desc.last_tick);
    rtk_snapshot shape = {.allocator = *session->allocator}, state = shape;
    rtk_error cause = {0};
    const bool loaded = rtk_snapshot_view(&shape, session->sim, &cause) &&
                        rtk_image_read(&state, &shape, in, RTK_MAX_SHARED_STATE, &cause) &&
                        rtk_sim_load(session->sim, &state, false, &cause);
    rtk_snapshot_free(&shape);
    rtk_snapshot_free(&state);
    if (!loaded)
        return cause.status == RTK_ERROR_MEMORY
                   ? rtk_fail_with(offence, &cause)
                   : rtk_fail(offence, RTK_ERROR_DATA, "sent a state that is not valid: %s", cause.message);
    session->desc.seats = players;
    session->desc.prediction = prediction;
    for (size_t i = 0; i < RTK_MAX_PLAYERS; i++) link->acks[i] = through;
    link->checked = through;
    /* It is not ready until it has heard where the host is now. */
    link->has_stamp = false;
    rtk_session_begin(session, base_tick, through);
    return true;
}

void rtk_guest_hear_farewell(rtk_session *session, rtk_unpacker *in) {
    rtk_fail(rtk_session_error(session), RTK_ERROR_SYSTEM, "%s by the host: %s",
             session->timeline ? "dropped" : "refused", rtk_get_text(in, RTK_MAX_MESSAGE));
}

void rtk_guest_lose_host(rtk_session *session, bool on_purpose) {
    if (session->timeline && on_purpose && session->links->state == RTK_LINK_OPEN)
        session->host_has_left = true;
    else
        rtk_fail(rtk_session_error(session), RTK_ERROR_SYSTEM,
                 session->links->state == RTK_LINK_NONE ? "the host did not answer"
                                                        : "the connection to the host was lost");
}

/* All that the host had sent is still played. */
static void play_out(rtk_session *session) {
    const int64_t confirmed = session->stats.confirmed;
    session->host_position = session->position = (double)(session->host_tick = confirmed + 1);
    if (session->stats.phase == RTK_SESSION_PLAYING && session->settled < confirmed &&
        !rtk_session_is_finished(session))
        return;
    if (!rtk_session_is_finished(session))
        rtk_tell(&session->desc.timeline.reporter, RTK_OK,
                 "the host has left, so the match ends at tick %" PRId64, RTK_MAX(session->settled, 0));
    rtk_session_leave(session, rtk_session_error(session));
}

void rtk_guest_tend(rtk_session *session) {
    const rtk_link *link = session->links;
    const int64_t last = session->desc.last_tick;
    if (session->host_has_left)
        play_out(session);
    else if (link->state < RTK_LINK_OPEN ? session->now - link->since > RTK_GREETING_NS
                                         : session->now - link->heard_at > RTK_SILENCE_NS)
        rtk_guest_lose_host(session, false);
    else if (rtk_session_is_finished(session) && link->checked >= last &&
             (!link->is_seated || link->acks[link->seat] >= last))
        rtk_session_leave(session, rtk_session_error(session));
}
