/* Keeping the timeline in step with the streams and the clock.
 *
 * A tick's events are fed to the timeline only as that tick is left, all together and in order of seat.
 * Whatever comes after that is late, and goes in by an edit. */
#include "net/session.h"

#include "state/regions.h"

/* A guest corrects its pace by this share for each tick that it is out, up to the most. Further out, it jumps
 * or waits. */
#define PACE_GAIN 0.02
#define MOST_CORRECTION 0.05
enum { FAR_OUT = 8, MOST_TICKS_AT_ONCE = 240, REMEMBERED = 256 };
#define WORK_NS (40 * RTK_MILLISECOND)

void rtk_session_hash_tick(void *user) {
    rtk_session *session = user;
    const int64_t tick = rtk_session_tick(session);
    if (tick <= session->settled) return;
    const bool is_hashed =
        rtk_sim_before_capture(session->sim, NULL) &&
        (tick == session->last_of_all || rtk_hash_is_due(rtk_sim_size(session->sim), tick));
    rtk_session_hash_of(session, tick)->hash = is_hashed ? rtk_sim_hash_regions(session->sim, false) : 0;
}

/* False if the simulation does not want it. */
static bool to_event(const rtk_session *session, uint32_t seat, size_t index, rtk_event *event) {
    static const rtk_presence presences[] = {[RTK_WIRE_JOIN] = {true}, [RTK_WIRE_LEAVE] = {false}};
    const rtk_stream *stream = &session->streams[seat];
    const rtk_stream_event *kept = &stream->events.items[index];
    *event = kept->type < RTK_WIRE_GAME
                 ? (rtk_event){session->presence, seat, &presences[kept->type], sizeof(rtk_presence)}
                 : (rtk_event){kept->type - RTK_WIRE_GAME, seat, stream->payloads.items + kept->offset,
                               kept->size};
    return event->type < RTK_MAX_EVENT_TYPES;
}

static bool has_event_through(const rtk_stream *stream, int64_t tick) {
    return stream->fed < stream->events.count &&
           stream->events.items[stream->fed].tick <= RTK_MIN(tick, stream->through);
}

static size_t place_in_tick(const rtk_timeline *timeline, int64_t tick, uint32_t seat) {
    const size_t first = rtk_timeline_events_before(timeline, tick);
    size_t index = 0;
    rtk_event event;
    for (int64_t at;
         rtk_timeline_event(timeline, first + index, &event, &at) && at == tick && event.source <= seat;)
        index++;
    return index;
}

static bool roll_back(rtk_session *session) {
    const int64_t now = rtk_session_tick(session);
    session->changes.count = 0;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        for (rtk_stream *stream = &session->streams[seat]; has_event_through(stream, now - 1);
             stream->fed++) {
            rtk_change change = {.type = RTK_CHANGE_INSERT, .tick = stream->events.items[stream->fed].tick};
            if (!to_event(session, seat, stream->fed, &change.event)) continue;
            change.index = place_in_tick(session->timeline, change.tick, seat);
            if (!rtk_array_push(session->allocator, &session->changes, change))
                return rtk_fail_memory(&session->failure, "a rollback");
            session->deepest = RTK_MAX(session->deepest, (uint32_t)(now - change.tick));
        }
    return !session->changes.count ||
           rtk_timeline_edit(session->timeline, session->changes.items, session->changes.count,
                             RTK_EDIT_IN_PLACE, &session->failure);
}

static bool feed_present(rtk_session *session) {
    rtk_event event;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        for (rtk_stream *stream = &session->streams[seat];
             has_event_through(stream, rtk_session_tick(session)); stream->fed++)
            if (to_event(session, seat, stream->fed, &event) &&
                !rtk_timeline_record(session->timeline, event, &session->failure))
                return false;
    return true;
}

static int64_t confirmed(const rtk_session *session) {
    int64_t tick = INT64_MAX;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        tick = RTK_MIN(tick, session->streams[seat].through);
    return tick;
}

static bool settle(rtk_session *session, int64_t tick) {
    if (tick <= session->settled) return true;
    for (; session->settled < tick; session->settled++) {
        rtk_tick_hash *next = rtk_session_hash_of(session, session->settled + 1);
        next->sum = rtk_session_hash_of(session, session->settled)->sum + next->hash;
    }
    for (uint32_t seat = 0; seat < session->desc.seats; seat++) {
        int64_t needed_after = tick - REMEMBERED;
        for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
            if (link->state == RTK_LINK_OPEN &&
                (session->desc.is_host ? !link->is_seated || link->seat != (int32_t)seat
                                       : session->stats.player == (int32_t)seat))
                needed_after = RTK_MIN(needed_after, link->acks[seat]);
        rtk_stream_forget(&session->streams[seat], needed_after);
    }
    return rtk_timeline_finalize(session->timeline, tick, &session->failure);
}

/* Also after the first time for a tick, since the host may have taken over a seat. */
static void close_tick(rtk_session *session) {
    const int64_t tick = rtk_session_tick(session), ahead = tick + session->desc.input_delay;
    const int32_t player = session->stats.player;
    if (player != RTK_NO_SEAT && session->streams[player].through < ahead) {
        if (session->desc.input) session->desc.input(session->desc.user, (uint32_t)player, ahead);
        session->streams[player].through = ahead;
    }
    session->has_news |= session->closed < tick;
    session->closed = tick;
    if (session->desc.is_host) rtk_host_close_empty_seats(session, tick);
}

void rtk_session_follow(rtk_session *session, int64_t host_tick, double host_position) {
    session->host_tick = host_tick;
    session->host_position = host_position;
    session->host_position_at = session->now - session->links->ping_ns / 2;
}

static void keep_time(rtk_session *session, int64_t elapsed) {
    const double rate = (double)session->desc.tick_rate / (double)RTK_SECOND,
                 tick = (double)rtk_session_tick(session);
    if (session->desc.is_host) {
        /* Time lost beyond a quarter of a second is not made up. */
        session->position =
            RTK_MIN(session->position + (double)elapsed * rate, tick + 1 + session->desc.tick_rate / 4.0);
        return;
    }
    const int64_t age =
        RTK_MIN(session->now - session->host_position_at, session->links->ping_ns / 2 + RTK_SECOND / 4);
    const double due = (double)elapsed * rate,
                 gap = session->host_position + (double)age * rate - (session->position + due);
    session->drift += (gap - session->drift) * RTK_MIN(due / 10, 1.0);
    session->position += due * (1 + RTK_CLAMP(session->drift * PACE_GAIN, -MOST_CORRECTION, MOST_CORRECTION));
    if (fabs(gap) < FAR_OUT) return;
    session->position = RTK_MAX(session->position + (gap > 0 ? gap : -due), tick);
    session->drift = 0;
}

/* The furthest tick that it may step to. */
static int64_t bound(const rtk_session *session) {
    const int64_t known =
        session->desc.is_host ? confirmed(session) : RTK_MIN(confirmed(session), session->host_tick);
    return known + 1 + session->desc.prediction;
}

static bool run_due_ticks(rtk_session *session) {
    const int64_t last = session->desc.last_tick > 0 ? session->desc.last_tick : INT64_MAX;
    for (int count = 0; count < MOST_TICKS_AT_ONCE && rtk_session_tick(session) < last &&
                        session->position >= (double)(rtk_session_tick(session) + 1);
         count++) {
        if (rtk_session_tick(session) >= bound(session)) break;
        close_tick(session);
        if (!feed_present(session) || !rtk_timeline_step(session->timeline, &session->failure)) return false;
        if (rtk_clock_now(&session->desc.timeline.clock) - session->now > WORK_NS) break;
    }
    if (rtk_session_tick(session) < last || rtk_session_is_finished(session)) return true;
    close_tick(session);
    if (confirmed(session) < last) return true;
    if (!feed_present(session)) return false;
    rtk_session_hash_tick(session);
    return settle(session, last);
}

bool rtk_session_play(rtk_session *session, int64_t elapsed) {
    rtk_session_stats *stats = &session->stats;
    if (stats->phase != RTK_SESSION_PLAYING) return true;
    /* A seat that has fallen empty holds nobody up. */
    if (session->desc.is_host) rtk_host_close_empty_seats(session, session->closed);
    keep_time(session, elapsed);
    if (!roll_back(session) || !run_due_ticks(session)) return false;
    const int64_t tick = rtk_session_tick(session);
    stats->confirmed = confirmed(session);
    stats->stalled =
        tick >= bound(session) || (tick == session->desc.last_tick && tick && stats->confirmed < tick);
    if (stats->stalled) session->position = RTK_MIN(session->position, (double)(tick + 1));
    stats->fraction = rtk_clamp((float)(session->position - (double)tick), 0, 1);
    return settle(session, RTK_MIN(stats->confirmed, tick - 1));
}

bool rtk_session_capture(rtk_session *session, int64_t tick, rtk_snapshot *state) {
    rtk_timeline *timeline = session->timeline;
    rtk_error *error = rtk_session_error(session);
    rtk_detour detour;
    return rtk_detour_begin(&detour, timeline, error) &&
           rtk_detour_end(&detour,
                          (tick < rtk_timeline_base(timeline)
                               ? rtk_timeline_restore_base(timeline, error)
                               : rtk_timeline_visit(timeline, tick, RTK_NO_DEADLINE, error)) &&
                              rtk_snapshot_capture(state, session->sim, error),
                          error);
}
