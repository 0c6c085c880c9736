/* What only the host does: admitting, seating and dropping guests. */
#include "net/session.h"

#include "state/image.h"
#include "state/regions.h"
#include "state/schema.h"

#include <stdio.h>

enum { SPARE_LEAD = 2 };

static const rtk_link *link_in(const rtk_session *session, uint32_t seat) {
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        if (link->state != RTK_LINK_NONE && link->seat == (int32_t)seat) return link;
    return NULL;
}

void rtk_host_close_empty_seats(rtk_session *session, int64_t tick) {
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        const rtk_link *link = link_in(session, seat);
        if (session->stats.player != (int32_t)seat && (!link || !link->is_seated))
            session->streams[seat].through = RTK_MAX(session->streams[seat].through, tick);
    }
}

static int32_t free_seat(const rtk_session *session) {
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        if (session->stats.player != (int32_t)seat && !link_in(session, seat)) return (int32_t)seat;
    return RTK_NO_SEAT;
}

static void add(rtk_session *session, int32_t seat, int64_t tick, rtk_event event) {
    rtk_stream_add(&session->streams[seat], session->allocator, tick, &event, NULL,
                   rtk_session_error(session));
    session->streams[seat].through = tick;
    session->has_news = true;
}

static void take_seat(rtk_session *session, rtk_link *link) {
    /* Far enough ahead that the guest hears of it in time, and nobody waits for its first input. */
    const int64_t lead = RTK_MIN(link->ping_ns * session->desc.tick_rate / RTK_SECOND + SPARE_LEAD,
                                 (int64_t)session->desc.prediction);
    link->joined_at =
        RTK_MAX(session->streams[link->seat].through + 1,
                rtk_session_tick(session) + (session->stats.phase == RTK_SESSION_PLAYING ? lead : 0));
    link->is_seated = true;
    add(session, link->seat, link->joined_at, (rtk_event){.type = RTK_WIRE_JOIN});
    rtk_tell(&session->desc.timeline.reporter, RTK_OK, "player %" PRId32 " joins at tick %" PRId64,
             link->seat, link->joined_at);
}

static void unseat(rtk_session *session, const rtk_link *link) {
    static const uint8_t zeros[RTK_MAX_TICK_BYTES];
    const rtk_type *held = session->desc.held_input;
    const int64_t tick = session->streams[link->seat].through + 1;
    if (held && held->size + 2 * RTK_EVENT_OVERHEAD <= sizeof zeros)
        add(session, link->seat, tick,
            (rtk_event){rtk_sim_event_(session->sim, held, 0, NULL).type + RTK_WIRE_GAME, 0, zeros,
                        held->size});
    add(session, link->seat, tick, (rtk_event){.type = RTK_WIRE_LEAVE});
    if (session->desc.last_tick <= 0 || tick <= session->desc.last_tick)
        rtk_tell(&session->desc.timeline.reporter, RTK_OK, "player %" PRId32 " leaves at tick %" PRId64,
                 link->seat, tick);
}

void rtk_host_vacate(rtk_session *session, rtk_link *link) {
    if (link->is_seated) unseat(session, link);
    link->is_seated = false;
    link->seat = RTK_NO_SEAT;
}

void rtk_host_drop(rtk_session *session, rtk_link *link, const char *reason) {
    rtk_host_vacate(session, link);
    /* Before the keys are agreed, the guest can work out the reason for itself. */
    if (reason && link->state != RTK_LINK_GREETING) {
        rtk_put_text(rtk_message_begin(session, RTK_MESSAGE_FAREWELL), reason);
        rtk_message_send(session, link);
    }
    rtk_link_set_state(session, link, RTK_LINK_PARTING);
}

void rtk_host_expel(rtk_session *session, rtk_link *link, const char *fault) {
    char name[24];
    snprintf(name, sizeof name,
             link->seat != RTK_NO_SEAT      ? "player %" PRId32
             : link->state >= RTK_LINK_OPEN ? "a spectator"
                                            : "a newcomer",
             link->seat);
    rtk_tell(&session->desc.timeline.reporter, RTK_ERROR_DATA, "%s was dropped: it %s", name, fault);
    rtk_error reason;
    rtk_fail(&reason, RTK_ERROR_DATA, "this peer %s", fault);
    rtk_host_drop(session, link, reason.message);
}

/* From the last settled tick, so that nobody waits: the guest catches up by the streams. */
static bool welcome(rtk_session *session, rtk_link *link, rtk_error *refusal) {
    const int64_t through = rtk_session_hashed(session);
    rtk_snapshot state = {.allocator = *session->allocator};
    rtk_packer *out = &link->parcel;
    rtk_put_tick(out, session->last_of_all);
    rtk_put(out, session->desc.seats);
    rtk_put(out, session->desc.prediction);
    rtk_put_tick(out, through);
    rtk_put(out, through < rtk_timeline_base(session->timeline));
    const bool packed = rtk_session_capture(session, through, &state) &&
                        rtk_image_write(out, &state, RTK_MAX_SHARED_STATE, refusal);
    rtk_snapshot_free(&state);
    for (size_t i = 0; i < RTK_MAX_PLAYERS; i++) link->acks[i] = through;
    link->checked = through;
    link->sum_before = rtk_session_hash_of(session, through)->sum;
    return packed;
}

static uint32_t count_guests(const rtk_session *session) {
    uint32_t count = 0;
    for (size_t i = 0; i < RTK_MAX_PEERS; i++) count += session->links[i].state == RTK_LINK_OPEN;
    return count;
}

static bool admits(const rtk_session *session, rtk_unpacker *in, bool *is_spectator, rtk_error *refusal) {
    const rtk_session_desc *desc = &session->desc;
    const char *program = rtk_get_text(in, RTK_MAX_TEXT), *rules = rtk_get_text(in, RTK_MAX_TEXT);
    const uint64_t tick_rate = rtk_get_number(in, UINT32_MAX), tables = rtk_get_fixed(in, 8),
                   constants = rtk_get_fixed(in, 8);
    *is_spectator = rtk_get_number(in, 1);
    if (!rtk_unpacked_all(in)) return rtk_fail(refusal, RTK_ERROR_DATA, "its hello is malformed");
    if (strcmp(program, desc->program) != 0)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host runs %.100s, not %.100s", desc->program, program);
    if (strcmp(rules, desc->rules) != 0)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's rules are version \"%.100s\", not \"%.100s\"",
                        desc->rules, rules);
    const char *differs = tick_rate != desc->tick_rate      ? "tick rate"
                          : tables != session->tables       ? "field tables"
                          : constants != session->constants ? "constant data"
                                                            : NULL;
    if (differs) return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other %s", differs);
    if (rtk_session_is_finished(session)) return rtk_fail(refusal, RTK_ERROR_DATA, "the match is over");
    /* The last connection stays free, or a newcomer could not be told why it is refused. */
    if (count_guests(session) == RTK_MAX_PEERS - 1)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %d guests", RTK_MAX_PEERS - 1);
    return *is_spectator || free_seat(session) != RTK_NO_SEAT ||
           rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %" PRIu32 " players", desc->seats);
}

/* It also shows that the host has the key. */
void rtk_host_say_hello(rtk_session *session, rtk_link *link) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_HELLO);
    rtk_put_fixed(out, session->desc.seed, 8);
    rtk_put_fixed(out, session->constants, 8);
    rtk_message_send(session, link);
}

void rtk_host_hear_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    rtk_error refusal = {0};
    bool is_spectator;
    if (admits(session, in, &is_spectator, &refusal) && welcome(session, link, &refusal)) {
        link->seat = is_spectator ? RTK_NO_SEAT : free_seat(session);
        rtk_link_set_state(session, link, RTK_LINK_OPEN);
        return;
    }
    rtk_tell(&session->desc.timeline.reporter, RTK_ERROR_DATA, "a newcomer was refused: %s", refusal.message);
    rtk_host_drop(session, link, refusal.message);
}

static int64_t least_ack(const rtk_session *session, const rtk_link *link) {
    int64_t least = link->checked;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) least = RTK_MIN(least, link->acks[seat]);
    return least;
}

static const char *complaint(const rtk_session *session, rtk_link *link, int64_t elapsed) {
    const int64_t age = session->now - link->since;
    if (link->state < RTK_LINK_OPEN) return age > RTK_GREETING_NS ? "did not say hello in time" : NULL;
    if (session->now - link->heard_at > RTK_SILENCE_NS) return "fell silent";
    if (link->state == RTK_LINK_DESYNCED) return age > RTK_SILENCE_NS ? "is out of step" : NULL;
    /* Only the one that all others wait for is to blame. */
    if (link->is_seated && session->stats.stalled &&
        session->streams[link->seat].through <= session->stats.confirmed)
        link->debt_ns += elapsed;
    if (link->debt_ns > RTK_SILENCE_NS) return "held up the match";
    if (link->seat != RTK_NO_SEAT && !link->is_ready && age > 8 * RTK_SILENCE_NS) return "did not catch up";
    return least_ack(session, link) < session->settled - RTK_HISTORY / 2 ? "fell too far behind" : NULL;
}

static bool awaits_its_seat(const rtk_link *link) {
    return link->is_ready && link->seat != RTK_NO_SEAT && !link->is_seated;
}

/* Nobody is seated before the start, so that those who come and go until then leave no trace. */
static void seat_guests(rtk_session *session) {
    uint32_t ready = session->stats.player != RTK_NO_SEAT;
    for (size_t i = 0; i < RTK_MAX_PEERS; i++) ready += awaits_its_seat(&session->links[i]);
    if (session->stats.phase == RTK_SESSION_WAITING && ready < session->desc.wait_for) return;
    for (size_t i = 0; i < RTK_MAX_PEERS; i++)
        if (awaits_its_seat(&session->links[i])) take_seat(session, &session->links[i]);
    session->stats.phase = RTK_SESSION_PLAYING;
}

void rtk_host_tend(rtk_session *session, int64_t elapsed) {
    bool all_have_all = true;
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (link->state == RTK_LINK_PARTING && session->now - link->since > RTK_PARTING_NS)
            rtk_link_close(session, link, false);
        const char *fault = link->state == RTK_LINK_NONE || link->state == RTK_LINK_PARTING
                                ? NULL
                                : complaint(session, link, elapsed);
        if (fault) rtk_host_expel(session, link, fault);
        all_have_all &= link->state == RTK_LINK_NONE ||
                        (link->state == RTK_LINK_OPEN && least_ack(session, link) >= session->desc.last_tick);
    }
    seat_guests(session);
    if (!rtk_session_is_finished(session)) return;
    if (session->finished_at < 0) session->finished_at = session->now;
    if (all_have_all || session->now - session->finished_at > RTK_SILENCE_NS)
        rtk_session_leave(session, rtk_session_error(session));
}
