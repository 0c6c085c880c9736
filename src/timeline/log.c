/* Reads the log: events by index or by tick, and how much two branches share. */
#include "timeline/log.h"

static const rtk_segment *segment_of_event(const rtk_event_log *log, size_t index) {
    size_t after;
    RTK_BISECT(after, log->path.count, log->path.items[after]->start.events <= index);
    return log->path.items[after - 1];
}

int64_t rtk_log_read(const rtk_event_log *log, size_t index, rtk_event *event) {
    const rtk_segment *segment = segment_of_event(log, index);
    return rtk_segment_read(segment, index - segment->start.events, event);
}

int64_t rtk_log_tick_of(const rtk_event_log *log, size_t index) {
    rtk_event event;
    return index < rtk_log_count(log) ? rtk_log_read(log, index, &event) : INT64_MAX;
}

size_t rtk_log_depth_reaching(const rtk_event_log *log, rtk_position position) {
    size_t after;
    RTK_BISECT(after, log->path.count, rtk_position_before(log->path.items[after]->start, position));
    return after ? after - 1 : 0;
}

size_t rtk_log_depth_at(const rtk_event_log *log, int64_t tick) {
    return rtk_log_depth_reaching(log, (rtk_position){tick, 0});
}

size_t rtk_log_count_before(const rtk_event_log *log, int64_t tick) {
    /* Earlier segments have only earlier events, and later ones have none. */
    const rtk_segment *segment = log->path.items[rtk_log_depth_at(log, tick)];
    size_t count;
    RTK_BISECT(count, segment->entries.count, segment->entries.items[count].tick < tick);
    return segment->start.events + count;
}

int64_t rtk_log_shared_tick(const rtk_event_log *log, uint32_t first, uint32_t second) {
    const rtk_segment *ours = log->branches.items[first].tip;
    const rtk_segment *theirs = log->branches.items[second].tip;
    int64_t shared = RTK_MIN(log->branches.items[first].end, log->branches.items[second].end);

    /* Climb from both tips until they meet. */
    while (ours != theirs) {
        /* Along the active path there is no need to climb a step at a time. */
        if (ours->depth > theirs->depth + 1 && rtk_log_on_path(log, ours))
            ours = log->path.items[theirs->depth + 1];

        const rtk_segment **deeper = ours->depth > theirs->depth ? &ours : &theirs;
        shared = RTK_MIN(shared, (*deeper)->start.tick);
        *deeper = (*deeper)->parent;
    }
    return shared;
}

bool rtk_log_shares(const rtk_event_log *log, uint32_t branch, rtk_position through) {
    const rtk_segment *ours = rtk_log_active(log)->tip;
    const rtk_segment *theirs = log->branches.items[branch].tip;
    while (ours != theirs) {
        const rtk_segment **deeper = ours->depth > theirs->depth ? &ours : &theirs;
        if (rtk_position_before((*deeper)->start, through)) return false;
        *deeper = (*deeper)->parent;
    }
    return true;
}

bool rtk_log_describe_event(const rtk_event_log *log, size_t index, rtk_event *event, int64_t *tick) {
    if (index >= rtk_log_count(log)) return false;
    *tick = log->base + rtk_log_read(log, index, event);
    return true;
}

bool rtk_log_describe_branch(const rtk_event_log *log, uint32_t number, rtk_branch *result) {
    if (!rtk_log_has_branch(log, number)) return false;
    const rtk_log_branch *branch = &log->branches.items[number];
    *result = (rtk_branch){
        .parent = branch->parent, .fork = log->base + branch->fork, .end = log->base + branch->end};
    memcpy(result->name, branch->name, RTK_NAME_SIZE);
    return true;
}

rtk_bookmark rtk_log_bookmark(const rtk_event_log *log, size_t index) {
    return rtk_bookmarks_at(&log->bookmarks, index);
}
