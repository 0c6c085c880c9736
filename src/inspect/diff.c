/* Comparing two moments of a timeline. A detour takes a snapshot at each and comes back. */
#include <retick/inspect.h>

#include "timeline/operations.h"

static bool capture_at(rtk_detour *detour, rtk_time time, rtk_snapshot *state, rtk_error *error) {
    return rtk_detour_visit(detour, time.branch, time.tick, "compare", error) &&
           rtk_snapshot_capture(state, rtk_timeline_sim(detour->timeline), error);
}

bool rtk_timeline_diff(rtk_timeline *timeline, rtk_time first, rtk_time second, rtk_difference_visitor *visit,
                       void *user, rtk_error *error) {
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;

    rtk_snapshot first_state = {.allocator = rtk_timeline_get_desc(timeline)->allocator};
    rtk_snapshot second_state = first_state;
    const bool has_both =
        capture_at(&detour, first, &first_state, error) && capture_at(&detour, second, &second_state, error);
    const bool has_compared = rtk_detour_end(&detour, has_both, error) &&
                              rtk_snapshot_diff(&first_state, &second_state, visit, user, error);

    rtk_snapshot_free(&first_state);
    rtk_snapshot_free(&second_state);
    return has_compared;
}
