#include "net/match_timeline.h"

#include "state/hash.h"
#include "state/regions.h"
#include "timeline/operations.h"

void rtk_match_timeline_hash_tick(rtk_session *session) {
    const int64_t tick = rtk_session_tick(session);
    if (tick <= session->settled) return;

    const bool is_hashed =
        rtk_sim_before_capture(session->sim, NULL) &&
        (tick == session->host_last_tick || rtk_hash_is_due(rtk_sim_shared_size(session->sim), tick));
    rtk_session_hash_of(session, tick)->hash = is_hashed ? rtk_sim_hash_regions(session->sim, false) : 0;
}

static void on_leaving_tick(void *session) { rtk_match_timeline_hash_tick(session); }

static void start_counting(rtk_session *session, int64_t base_tick, int64_t confirmed) {
    for (size_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) {
        session->streams[seat].complete_through = confirmed;
        session->streams[seat].forgotten_through = confirmed;
    }
    session->closed = confirmed;
    session->settled = session->settled_by_host = confirmed;
    session->stats.confirmed = confirmed;

    session->pacing.position = (double)base_tick;
    session->pacing.host_position = (double)base_tick;
    session->pacing.host_tick = base_tick;
}

bool rtk_match_timeline_begin(rtk_session *session, int64_t base_tick, int64_t confirmed) {
    rtk_timeline_desc *desc = &session->desc.timeline;
    rtk_error *error = rtk_session_error(session);
    assert(!session->timeline && (confirmed == base_tick || confirmed == base_tick - 1));

    desc->base_tick = base_tick;
    const bool is_created = session->desc.is_host
                                ? rtk_timeline_create(desc, &session->timeline, error)
                                : rtk_timeline_create_at_base(desc, &session->timeline, error);
    if (!is_created) return false;
    session->observer = (rtk_observer){.leaving = on_leaving_tick, .is_match = true, .user = session};
    rtk_timeline_observe(session->timeline, &session->observer);

    /* A world that has ticked already goes on from its own tick. */
    const bool base_is_confirmed = confirmed == base_tick;
    desc->base_tick = rtk_timeline_base(session->timeline);
    start_counting(session, desc->base_tick, base_is_confirmed ? desc->base_tick : desc->base_tick - 1);

    session->stats.phase = RTK_SESSION_WAITING;
    return !base_is_confirmed || rtk_timeline_finalize(session->timeline, desc->base_tick, error);
}

/* It packs a heap too if there is a `refusal`. */
static bool capture(rtk_session *session, int64_t tick, rtk_snapshot *state, rtk_error *refusal) {
    rtk_timeline *timeline = session->timeline;
    rtk_error *error = rtk_session_error(session);
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;

    const bool has_arrived = tick < rtk_timeline_base(timeline)
                                 ? rtk_timeline_restore_base(timeline, error)
                                 : rtk_timeline_visit(timeline, tick, RTK_NO_DEADLINE, error);
    const rtk_sim rest = rtk_sim_without_heap(session->sim);
    const bool is_captured = has_arrived && rtk_snapshot_capture(state, &rest, error);
    const int64_t first_tick = RTK_MAX(tick, rtk_timeline_base(timeline));
    const bool is_whole =
        is_captured && (!refusal || rtk_snapshot_pack_local(state, session->sim, first_tick, refusal));
    return rtk_detour_end(&detour, is_captured, error) && is_whole;
}

bool rtk_match_timeline_capture(rtk_session *session, int64_t tick, rtk_snapshot *state) {
    return capture(session, tick, state, NULL);
}

bool rtk_match_timeline_pack(rtk_session *session, int64_t tick, rtk_snapshot *state, rtk_error *refusal) {
    assert(refusal);
    return capture(session, tick, state, refusal);
}
