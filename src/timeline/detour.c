/* Visiting other ticks and branches, and then putting everything back as it was. The way back is a waypoint:
 * a copy of the state, with its place in the log. */
#include "timeline/travel.h"

#include "state/regions.h"
#include "state/sim.h"
#include "state/snapshot.h"

bool rtk_waypoint_capture(rtk_waypoint *waypoint, const rtk_timeline *timeline, rtk_error *error) {
    assert(timeline->state_is_valid);
    waypoint->tick = timeline->desc.base_tick + timeline->position.tick;
    waypoint->events = timeline->position.events;
    waypoint->agreed = timeline->desc.base_tick + timeline->agreed;
    return rtk_snapshot_capture(&waypoint->state, &timeline->desc.sim, error);
}

bool rtk_waypoint_restore(const rtk_waypoint *waypoint, rtk_timeline *timeline, rtk_error *error) {
    assert(waypoint->tick >= timeline->desc.base_tick && waypoint->events <= rtk_log_count(&timeline->log));
    timeline->state_is_valid = rtk_snapshot_put_back(&waypoint->state, &timeline->desc.sim, error);

    const int64_t base = timeline->desc.base_tick;
    const rtk_position position = {waypoint->tick - base, waypoint->events};
    rtk_timeline_note_restore(timeline, position, waypoint->agreed - base);
    return timeline->state_is_valid;
}

bool rtk_detour_begin(rtk_detour *detour, rtk_timeline *timeline, rtk_error *error) {
    *detour = (rtk_detour){.timeline = timeline,
                           .start.state.allocator = timeline->desc.allocator,
                           .branch = timeline->log.active};
    if (!rtk_timeline_check_history(timeline, "visit other ticks", error) ||
        !rtk_timeline_enter(timeline, error) || !rtk_waypoint_capture(&detour->start, timeline, error)) {
        rtk_snapshot_free(&detour->start.state);
        return false;
    }
    timeline->detours++;
    rtk_sim_begin_detour(&timeline->desc.sim);
    return true;
}

bool rtk_detour_follow(rtk_detour *detour, uint32_t branch, rtk_error *error) {
    rtk_timeline *timeline = detour->timeline;
    assert(timeline->detours > 0);
    if (!rtk_timeline_find_branch(timeline, branch, error)) return false;
    if (branch != timeline->log.active) rtk_timeline_follow(timeline, branch);
    return true;
}

bool rtk_detour_visit(rtk_detour *detour, uint32_t branch, int64_t tick, const char *verb, rtk_error *error) {
    rtk_timeline *timeline = detour->timeline;
    return rtk_detour_follow(detour, branch, error) &&
           rtk_timeline_check_reach(timeline, tick, verb, error) &&
           rtk_timeline_visit(timeline, tick, RTK_NO_DEADLINE, error);
}

void rtk_detour_skip_comparing(rtk_detour *detour) {
    detour->skips_comparing = true;
    detour->timeline->skips_comparing = true;
}

/* Runs the tick itself if `event` is NULL. */
static bool rehearse(rtk_timeline *timeline, int64_t tick, const rtk_event *event, rtk_error *error) {
    assert(timeline->detours > 0);
    rtk_error outcome;
    outcome.status = RTK_OK;
    timeline->state_is_valid = false;

    timeline->is_busy = true;
    rtk_sim_step(&timeline->desc.sim, event, &(rtk_step){.tick = tick, .error = &outcome});
    timeline->is_busy = false;
    return outcome.status == RTK_OK || rtk_fail_with(error, &outcome);
}

bool rtk_detour_rehearse_event(rtk_detour *detour, int64_t tick, const rtk_event *event, rtk_error *error) {
    return rehearse(detour->timeline, tick, event, error);
}

bool rtk_detour_rehearse_tick(rtk_detour *detour, int64_t tick, rtk_error *error) {
    rtk_timeline *timeline = detour->timeline;
    if (!rehearse(timeline, tick, NULL, error)) return false;

    rtk_event event;
    int64_t event_tick;
    for (size_t i = rtk_timeline_events_before(timeline, tick);
         rtk_timeline_event(timeline, i, &event, &event_tick) && event_tick == tick; i++)
        if (!rehearse(timeline, tick, &event, error)) return false;
    return true;
}

bool rtk_detour_end(rtk_detour *detour, bool succeeded, rtk_error *error) {
    rtk_timeline *timeline = detour->timeline;
    assert(timeline->detours > 0);
    if (timeline->log.active != detour->branch) rtk_timeline_follow(timeline, detour->branch);
    const bool is_back = rtk_waypoint_restore(&detour->start, timeline, succeeded ? error : NULL);

    rtk_sim_end_detour(&timeline->desc.sim);
    timeline->detours--;
    if (detour->skips_comparing) timeline->skips_comparing = false;
    rtk_snapshot_free(&detour->start.state);
    return is_back ? succeeded : rtk_timeline_recover(timeline, timeline->position.tick);
}
