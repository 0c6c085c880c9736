/* A session's life, and its frame. */
#include "net/session.h"

#include "state/regions.h"
#include "state/schema.h"

enum { MOST_TICK_RATE = 1000, DEFAULT_PLAYERS = 2, MOST_DELIVERIES = 8192, MOST_BACKLOG = 1024 };

static bool settle_desc(rtk_session_desc *desc, rtk_error *error) {
    if (!desc->tick_rate) desc->tick_rate = RTK_DEFAULT_TICK_RATE;
    if (!desc->seats) desc->seats = DEFAULT_PLAYERS;
    if (!desc->wait_for) desc->wait_for = RTK_MIN(desc->seats, (uint32_t)DEFAULT_PLAYERS);
    if (!desc->prediction)
        desc->prediction = RTK_CLAMP(desc->tick_rate / 2, 2U, (uint32_t)RTK_MAX_PREDICTION);
    if (!desc->rules) desc->rules = "";
    if (!desc->transport.poll || !desc->transport.send || !desc->transport.close)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a session needs a transport");
    if (!desc->program || strlen(desc->program) >= RTK_MAX_TEXT || strlen(desc->rules) >= RTK_MAX_TEXT ||
        (desc->key && !*desc->key))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a session needs a program's name, of at most %d bytes, and a key cannot be empty",
                        RTK_MAX_TEXT - 1);
    if (desc->seats > RTK_MAX_PLAYERS || desc->wait_for > desc->seats)
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a session has at most %d seats, and cannot wait for more players than that",
                        (int)RTK_MIN(desc->seats, (uint32_t)RTK_MAX_PLAYERS));
    if (desc->tick_rate > MOST_TICK_RATE || desc->prediction > RTK_MAX_PREDICTION ||
        desc->input_delay > RTK_MAX_INPUT_DELAY)
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a session has at most %d ticks a second, %d of prediction and %d of input delay",
                        MOST_TICK_RATE, RTK_MAX_PREDICTION, RTK_MAX_INPUT_DELAY);
    return rtk_sim_check(&desc->timeline.sim, error) &&
           (!desc->held_input ||
            rtk_sim_event_(&desc->timeline.sim, desc->held_input, 0, NULL).type < RTK_MAX_EVENT_TYPES ||
            rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is not one of the simulation's events",
                     desc->held_input->name));
}

bool rtk_session_begin(rtk_session *session, int64_t base_tick, int64_t through) {
    session->desc.timeline.base_tick = base_tick;
    if (!(session->desc.is_host ? rtk_timeline_create : rtk_timeline_create_at_base)(
            &session->desc.timeline, &session->timeline, rtk_session_error(session)))
        return false;
    /* A world that has ticked already goes on from its own tick. */
    through += rtk_timeline_base(session->timeline) - base_tick;
    base_tick = session->desc.timeline.base_tick = rtk_timeline_base(session->timeline);
    session->observer = (rtk_observer){.leaving = rtk_session_hash_tick, .user = session};
    rtk_timeline_observe(session->timeline, &session->observer);
    for (size_t i = 0; i < RTK_MAX_PLAYERS; i++)
        session->streams[i].through = session->streams[i].kept_after = through;
    session->closed = session->settled = session->stats.confirmed = through;
    session->position = session->host_position = (double)(session->host_tick = base_tick);
    session->stats.phase = RTK_SESSION_WAITING;
    return through < base_tick ||
           rtk_timeline_finalize(session->timeline, base_tick, rtk_session_error(session));
}

static bool take_key(rtk_session *session, rtk_error *error) {
    const rtk_session_desc *desc = &session->desc;
    const char *key = desc->key;
    if (!key && desc->is_host && desc->transport.is_public && !desc->admits_anyone) {
        if (!rtk_session_make_key(session->made_key, error)) return false;
        key = session->made_key;
        rtk_tell(&desc->timeline.reporter, RTK_OK, "other machines can reach this match; join with --key %s",
                 key);
    }
    session->has_key = key != NULL;
    return !key || rtk_seal_derive_secret(key, session->secret, error);
}

static bool start(rtk_session *session) {
    const rtk_session_desc *desc = &session->desc;
    rtk_error *error = &session->failure;
    session->hashes = rtk_allocate_zeroed(session->allocator, RTK_HISTORY * sizeof(rtk_tick_hash));
    if (!session->hashes) return rtk_fail_memory(error, "a session");
    if (!take_key(session, error) || !rtk_schema_write(&session->out, session->sim, error)) return false;
    session->tables = rtk_hash_bytes(session->out.bytes.items, session->out.bytes.count, 0);
    session->constants = rtk_sim_hash_regions(session->sim, true);
    session->presence = rtk_sim_event_(session->sim, &rtk_presence_type, 0, NULL).type;
    session->now = session->second_began = session->links->since = rtk_clock_now(&desc->timeline.clock);
    if (!desc->is_host) return true;
    session->last_of_all = RTK_MAX(desc->last_tick, 0);
    if (!rtk_session_begin(session, desc->timeline.base_tick, desc->timeline.base_tick - 1)) return false;
    session->stats.player = desc->is_spectator ? RTK_NO_SEAT : 0;
    return desc->is_spectator ||
           rtk_stream_add(session->streams, session->allocator, desc->timeline.base_tick,
                          &(rtk_event){.type = RTK_WIRE_JOIN}, NULL, error);
}

bool rtk_session_create(const rtk_session_desc *desc, rtk_session **result, rtk_error *error) {
    rtk_session_desc settled = *desc;
    *result = NULL;
    if (!settle_desc(&settled, error)) return false;
    rtk_session *session = rtk_allocate_zeroed(&desc->timeline.allocator, sizeof *session);
    if (!session) return rtk_fail_memory(error, "a session");
    session->desc = settled;
    session->allocator = session->out.allocator = &session->desc.timeline.allocator;
    session->sim = &session->desc.timeline.sim;
    session->stats = (rtk_session_stats){.player = RTK_NO_SEAT, .seed = desc->seed};
    session->finished_at = -1;
    for (uint32_t i = 0; i < RTK_MAX_PEERS; i++) session->links[i].id = i;
    if (start(session)) {
        *result = session;
        return true;
    }
    rtk_fail_with(error, &session->failure);
    rtk_session_destroy(session);
    return false;
}

static void close_links(rtk_session *session) {
    for (size_t i = 0; i < RTK_MAX_PEERS; i++)
        if (session->links[i].state != RTK_LINK_NONE) rtk_link_close(session, &session->links[i], false);
}

void rtk_session_destroy(rtk_session *session) {
    if (!session) return;
    close_links(session);
    rtk_timeline_destroy(session->timeline);
    for (size_t i = 0; i < RTK_MAX_PLAYERS; i++) rtk_stream_free(&session->streams[i], session->allocator);
    rtk_array_free(session->allocator, &session->changes);
    rtk_packer_free(&session->out);
    rtk_seal_wipe(session->secret, sizeof session->secret);
    rtk_seal_wipe(session->made_key, sizeof session->made_key);
    rtk_free(session->allocator, session->hashes, RTK_HISTORY * sizeof(rtk_tick_hash));
    rtk_free(session->allocator, session, sizeof *session);
}

bool rtk_session_leave(rtk_session *session, rtk_error *error) {
    if (session->stats.phase == RTK_SESSION_ENDED) return true;
    if (session->timeline && !rtk_timeline_may_change(session->timeline, error)) return false;
    session->stats.phase = RTK_SESSION_ENDED;
    close_links(session);
    if (!session->timeline) return true;
    rtk_timeline_unobserve(session->timeline, &session->observer);
    return rtk_timeline_seek(session->timeline,
                             RTK_MAX(session->settled, rtk_timeline_base(session->timeline)), error);
}

static void take_delivery(rtk_session *session, const rtk_delivery *delivery) {
    rtk_link *link = &session->links[delivery->peer];
    const bool is_host = session->desc.is_host,
               is_gone = delivery->type == RTK_PEER_CLOSED || delivery->type == RTK_PEER_LOST;
    rtk_error offence = {0};
    if (delivery->type == RTK_PEER_CONNECTED && link->state == RTK_LINK_NONE) rtk_link_open(session, link);
    if (is_gone && !is_host) rtk_guest_lose_host(session, delivery->type == RTK_PEER_CLOSED);
    if (is_gone && link->state != RTK_LINK_NONE) {
        if (is_host) rtk_host_drop(session, link, NULL);
        rtk_link_close(session, link, true);
    }
    if (delivery->type != RTK_PEER_SENT || link->state == RTK_LINK_NONE) return;
    session->stats.received += delivery->size;
    if (rtk_link_receive(session, link, delivery->data, delivery->size, &offence)) return;
    if (offence.status != RTK_ERROR_DATA) {
        rtk_fail_with(rtk_session_error(session), &offence);
    } else if (is_host) {
        rtk_host_expel(session, link, offence.message);
    } else {
        rtk_fail(rtk_session_error(session), RTK_ERROR_DATA, "the host %s", offence.message);
    }
}

static bool goes_on(const rtk_session *session) {
    return session->failure.status == RTK_OK && session->stats.phase != RTK_SESSION_ENDED;
}

static void send_all(rtk_session *session) {
    const int64_t period = RTK_SECOND / session->desc.tick_rate;
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (link->state != RTK_LINK_OPEN && link->state != RTK_LINK_DESYNCED) continue;
        rtk_link_send_pieces(session, link);
        if (session->now - link->sent_at >= (session->has_news ? period / 2 : 2 * period))
            rtk_status_send(session, link);
    }
    session->has_news = false;
    if (session->desc.transport.flush) session->desc.transport.flush(session->desc.transport.user);
}

static void measure(rtk_session *session) {
    rtk_session_stats *stats = &session->stats;
    stats->peers = 0;
    stats->ping_ns = 0;
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        stats->peers += link->state == RTK_LINK_OPEN;
        if (link->state == RTK_LINK_OPEN) stats->ping_ns = RTK_MAX(stats->ping_ns, link->ping_ns);
    }
    const double seconds = (double)(session->now - session->second_began) / (double)RTK_SECOND;
    if (seconds < 1) return;
    stats->sent_per_second = (uint32_t)((double)(stats->sent - session->sent_before) / seconds);
    stats->received_per_second = (uint32_t)((double)(stats->received - session->received_before) / seconds);
    stats->rollback = session->deepest;
    session->sent_before = stats->sent;
    session->received_before = stats->received;
    session->second_began = session->now;
    session->deepest = 0;
}

bool rtk_session_advance(rtk_session *session, rtk_error *error) {
    const rtk_transport *transport = &session->desc.transport;
    const int64_t before = session->now;
    if (session->timeline && !rtk_timeline_may_change(session->timeline, error)) return false;
    session->now = rtk_clock_now(&session->desc.timeline.clock);
    rtk_delivery delivery;
    for (int i = 0; i < MOST_DELIVERIES && goes_on(session) && transport->poll(transport->user, &delivery);
         i++)
        if (delivery.peer < (session->desc.is_host ? RTK_MAX_PEERS : 1)) take_delivery(session, &delivery);
    if (goes_on(session) && session->timeline) rtk_session_play(session, session->now - before);
    if (goes_on(session) && session->desc.is_host) rtk_host_tend(session, session->now - before);
    if (goes_on(session) && !session->desc.is_host) rtk_guest_tend(session);
    if (goes_on(session)) send_all(session);
    measure(session);
    if (session->failure.status == RTK_OK) return true;
    rtk_session_leave(session, NULL);
    return rtk_fail_with(error, &session->failure);
}

bool rtk_session_record(rtk_session *session, rtk_event event, rtk_error *error) {
    const rtk_sim *sim = session->sim;
    event.source = 0;
    if (session->stats.player == RTK_NO_SEAT || !goes_on(session))
        return rtk_fail(error, RTK_ERROR_MISUSE, "this peer is not playing");
    if (!rtk_sim_check_event(sim, &event, error)) return false;
    if (event.type >= RTK_MAX_EVENT_TYPES || event.type == session->presence)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a player cannot record that event in a match");
    rtk_stream *stream = &session->streams[session->stats.player];
    const rtk_type *type = rtk_sim_event_type(sim, event.type);
    event.type += RTK_WIRE_GAME;
    const int64_t next = RTK_MAX(stream->through + 1, rtk_session_tick(session) + session->desc.input_delay),
                  tick = rtk_stream_tick_with_room(stream, next, event.size);
    if (tick - next > MOST_BACKLOG)
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a player's events are %d ticks behind, since a match carries %d bytes a tick",
                        MOST_BACKLOG, RTK_MAX_TICK_BYTES);
    return rtk_stream_add(stream, session->allocator, tick, &event, type, error);
}

rtk_timeline *rtk_session_timeline(const rtk_session *session) { return session->timeline; }
rtk_session_stats rtk_session_get_stats(const rtk_session *session) { return session->stats; }
const char *rtk_session_key(const rtk_session *session) {
    return *session->made_key ? session->made_key : NULL;
}
