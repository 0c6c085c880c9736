#include "net/seats.h"

enum { SPARE_LEAD_TICKS = 2 };

/* The guest that has taken or reserved the seat, or NULL. */
static const rtk_link *find_guest(const rtk_session *session, uint32_t seat) {
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        if (link->state != RTK_LINK_NONE && link->seat == (int32_t)seat) return link;
    return NULL;
}

int32_t rtk_seats_find_free(const rtk_session *session) {
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        if (!rtk_session_plays_in(session, seat) && !find_guest(session, seat)) return (int32_t)seat;
    return RTK_NO_SEAT;
}

void rtk_seats_close_empty(rtk_session *session, int64_t tick) {
    assert(session->desc.is_host);
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        rtk_stream *stream = &session->streams[seat];
        if (stream->complete_through >= tick || rtk_session_plays_in(session, seat)) continue;

        const rtk_link *guest = find_guest(session, seat);
        if (!guest || !guest->is_seated) stream->complete_through = tick;
    }
}

/* Adds an event of the host's own to a guest's stream, and completes its tick. */
static void add_event(rtk_session *session, int32_t seat, int64_t tick, rtk_event event) {
    assert(session->desc.is_host && seat != RTK_NO_SEAT);
    rtk_stream *stream = &session->streams[seat];
    rtk_stream_add(stream, session->allocator, tick, &event, NULL, rtk_session_error(session));
    stream->complete_through = tick;
    session->has_news = true;
}

/* A join is far enough ahead that the guest learns of it in time, and nobody waits for its first input. */
static int64_t lead_of_join(const rtk_session *session, const rtk_link *link) {
    if (session->stats.phase != RTK_SESSION_PLAYING) return 0;
    const int64_t ping_ticks = link->ping.round_trip_ns * session->desc.tick_rate / RTK_SECOND;
    return RTK_MIN(ping_ticks + SPARE_LEAD_TICKS, (int64_t)session->desc.prediction);
}

static void seat_guest(rtk_session *session, rtk_link *link) {
    const int64_t first_open_tick = session->streams[link->seat].complete_through + 1;
    const int64_t wanted_tick = rtk_session_tick(session) + lead_of_join(session, link);
    link->join_tick = RTK_MAX(first_open_tick, wanted_tick);
    link->is_seated = true;

    add_event(session, link->seat, link->join_tick, (rtk_event){.type = RTK_WIRE_JOIN});
    rtk_tell(rtk_session_reporter(session), RTK_OK, "player %" PRId32 " joins at tick %" PRId64, link->seat,
             link->join_tick);
}

static bool awaits_its_seat(const rtk_link *link) {
    return link->is_ready && link->seat != RTK_NO_SEAT && !link->is_seated;
}

static uint32_t count_ready_players(const rtk_session *session) {
    uint32_t count = session->stats.player != RTK_NO_SEAT;
    for (size_t i = 0; i < RTK_MAX_PEERS; i++) count += awaits_its_seat(&session->links[i]);
    return count;
}

void rtk_seats_fill(rtk_session *session) {
    /* Nobody is seated before the start, so that those who come and go until then leave no trace. */
    if (session->stats.phase == RTK_SESSION_WAITING && count_ready_players(session) < session->desc.wait_for)
        return;

    for (size_t i = 0; i < RTK_MAX_PEERS; i++)
        if (awaits_its_seat(&session->links[i])) seat_guest(session, &session->links[i]);
    session->stats.phase = RTK_SESSION_PLAYING;
}

/* Zeroes the held input of a player who leaves, so that no key stays down. */
static void release_held_input(rtk_session *session, int32_t seat, int64_t tick) {
    static const uint8_t zeros[RTK_MAX_TICK_BYTES];
    const rtk_type *held = session->desc.held_input;
    const bool fits_beside_the_leave = held && held->size + 2 * RTK_EVENT_OVERHEAD <= RTK_MAX_TICK_BYTES;
    if (!fits_beside_the_leave) return;

    const uint32_t type = rtk_sim_event_(session->sim, held, 0, NULL).type + RTK_WIRE_GAME;
    add_event(session, seat, tick, (rtk_event){.type = type, .data = zeros, .size = held->size});
}

static void unseat_guest(rtk_session *session, int32_t seat) {
    const int64_t tick = session->streams[seat].complete_through + 1;
    release_held_input(session, seat, tick);
    add_event(session, seat, tick, (rtk_event){.type = RTK_WIRE_LEAVE});

    const bool is_within_the_match = session->desc.last_tick <= 0 || tick <= session->desc.last_tick;
    if (is_within_the_match)
        rtk_tell(rtk_session_reporter(session), RTK_OK, "player %" PRId32 " leaves at tick %" PRId64, seat,
                 tick);
}

void rtk_seats_vacate(rtk_session *session, rtk_link *link) {
    if (link->is_seated) unseat_guest(session, link->seat);
    link->is_seated = false;
    link->seat = RTK_NO_SEAT;
}
