/* Visiting other ticks and branches, and then putting everything back as it was. */
#include "timeline/timeline.h"

bool rtk_detour_begin(rtk_detour *detour, rtk_timeline *timeline, rtk_error *error) {
    *detour = (rtk_detour){.state = {.allocator = timeline->desc.allocator}};
    if (!rtk_timeline_enter(timeline, error) ||
        !rtk_snapshot_capture(&detour->state, &timeline->desc.sim, error)) {
        rtk_snapshot_free(&detour->state);
        return false;
    }
    timeline->detours++;
    detour->timeline = timeline;
    detour->at = timeline->at;
    detour->agreed = timeline->agreed;
    detour->branch = timeline->log.active;
    return true;
}

bool rtk_detour_end(rtk_detour *detour, bool succeeded, rtk_error *error) {
    rtk_timeline *timeline = detour->timeline;
    if (timeline->log.active != detour->branch) rtk_timeline_follow(timeline, detour->branch);
    timeline->sound = rtk_snapshot_restore(&detour->state, &timeline->desc.sim, succeeded ? error : NULL);
    timeline->at = detour->at;
    timeline->agreed = detour->agreed;
    timeline->detours--;
    timeline->restores++;
    rtk_snapshot_free(&detour->state);
    return timeline->sound ? succeeded : rtk_timeline_recover(timeline, detour->at.tick);
}
