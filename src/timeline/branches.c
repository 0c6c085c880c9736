/* Branches and bookmarks, as users see them. These functions check their arguments, count the ticks from
 * the base, and leave the rest to the log. Only a switch moves the state. */
#include "timeline/travel.h"

uint32_t rtk_timeline_branch_count(const rtk_timeline *timeline) {
    return (uint32_t)timeline->log.branches.count;
}
uint32_t rtk_timeline_active_branch(const rtk_timeline *timeline) { return timeline->log.active; }

bool rtk_timeline_branch(const rtk_timeline *timeline, uint32_t number, rtk_branch *result) {
    return rtk_log_describe_branch(&timeline->log, number, result);
}

bool rtk_timeline_switch(rtk_timeline *timeline, uint32_t number, int64_t tick, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error)) return false;
    const rtk_log_branch *branch = rtk_timeline_find_branch(timeline, number, error);
    if (!branch || !rtk_timeline_check_tick(timeline, branch, tick, "seek to", error)) return false;

    const uint32_t previous = timeline->log.active;
    const int64_t from = timeline->position.tick;
    if (number == previous) return rtk_timeline_seek(timeline, tick, error);

    const int64_t shared = rtk_timeline_follow(timeline, number);
    if (!rtk_timeline_travel(timeline, tick - timeline->desc.base_tick, RTK_NO_DEADLINE, error)) {
        rtk_timeline_follow(timeline, previous);
        return rtk_timeline_recover(timeline, from);
    }

    /* Observers hear of the switch only now that it cannot fail. */
    rtk_log_tell(&timeline->log, (rtk_operation){.type = RTK_OP_SWITCH, .number = number},
                 timeline->log.branches.items[previous].end);
    rtk_effects_cut_after(&timeline->effects, rtk_moment_at(shared, 0));
    timeline->travels++;
    return true;
}

bool rtk_timeline_name_branch(rtk_timeline *timeline, uint32_t number, const char *name, rtk_error *error) {
    return rtk_timeline_may_change(timeline, error) && rtk_timeline_find_branch(timeline, number, error) &&
           rtk_log_name(&timeline->log, number, name, error);
}

bool rtk_timeline_remove_branch(rtk_timeline *timeline, uint32_t number, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error) || !rtk_timeline_find_branch(timeline, number, error))
        return false;
    if (number == timeline->log.active)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "branch %" PRIu32 " is active; switch to another before deleting it", number);

    if (number == timeline->keyframes.branch) timeline->keyframes.limit = 0;
    rtk_log_delete(&timeline->log, number, NULL);
    return true;
}

bool rtk_timeline_add_bookmark(rtk_timeline *timeline, int64_t tick, const char *name, rtk_error *error) {
    return rtk_timeline_may_change(timeline, error) &&
           rtk_timeline_check_tick(timeline, rtk_log_active(&timeline->log), tick, "mark", error) &&
           rtk_log_mark(&timeline->log, timeline->log.active, tick - timeline->desc.base_tick, name, error);
}

bool rtk_timeline_bookmark(const rtk_timeline *timeline, size_t index, rtk_bookmark *bookmark) {
    const rtk_event_log *log = &timeline->log;
    if (index >= timeline->log.bookmarks.count) return false;

    *bookmark = rtk_log_bookmark(log, index);
    const bool is_on_active_branch =
        rtk_log_shared_tick(log, log->active, bookmark->branch) >= bookmark->tick;
    if (is_on_active_branch) bookmark->branch = log->active;
    bookmark->tick += timeline->desc.base_tick;
    return true;
}

size_t rtk_timeline_bookmarks_before(const rtk_timeline *timeline, int64_t tick) {
    return rtk_bookmarks_before(&timeline->log.bookmarks, RTK_MAX(tick, 0) - timeline->desc.base_tick);
}

bool rtk_timeline_remove_bookmark(rtk_timeline *timeline, size_t index, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error)) return false;
    if (index >= timeline->log.bookmarks.count)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "there is no bookmark %zu", index);
    rtk_log_unmark(&timeline->log, index);
    return true;
}
