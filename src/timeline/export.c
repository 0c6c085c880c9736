/* Walks each branch as the active one, and gives its operations to a sink. */
#include "timeline/export.h"

#include "timeline/log_changes.h"

typedef struct {
    rtk_operation_sink *sink;
    void *user;
} destination;

static bool emit(destination to, rtk_operation operation) { return to.sink(to.user, &operation); }

/* Gives the active branch's events from the index `first` through the tick `end`, and then that end. */
static bool export_events(const rtk_event_log *log, size_t first, int64_t origin, int64_t end,
                          destination to) {
    const size_t count = rtk_log_count_before(log, end + 1);
    for (size_t i = first; i < count; i++) {
        rtk_operation operation = {.type = RTK_OP_EVENT};
        operation.tick = rtk_log_read(log, i, &operation.event);
        if (!emit(to, operation)) return false;
    }
    return end <= origin || emit(to, (rtk_operation){.type = RTK_OP_EXTEND, .tick = end});
}

/* Marks the active branch as exported. Gives how much of it had gone out before, and with which branch. */
static rtk_export_mark mark_path(const rtk_event_log *log) {
    rtk_position until = {rtk_log_active(log)->end, rtk_log_count(log)};
    for (rtk_segment *segment = rtk_log_active(log)->tip; segment; segment = segment->parent) {
        rtk_export_mark old = segment->exported;
        if (!old.is_set || rtk_position_before(old.until, until))
            segment->exported = (rtk_export_mark){.is_set = true, .number = log->active, .until = until};

        if (old.is_set) {
            if (rtk_position_before(until, old.until)) old.until = until;
            return old;
        }
        until = segment->start;
    }
    return (rtk_export_mark){0};
}

/* Exports the active branch. `previous` is the one that the operations so far leave active. */
static bool export_branch(const rtk_event_log *log, uint32_t previous, destination to) {
    const rtk_log_branch *branch = rtk_log_active(log);
    const rtk_export_mark shared = mark_path(log);

    const rtk_operation switch_to_shared = {.type = RTK_OP_SWITCH, .number = shared.number};
    if (shared.number != previous && !emit(to, switch_to_shared)) return false;

    const rtk_operation fork = {
        .type = RTK_OP_FORK, .tick = shared.until.tick, .end = branch->end, .number = shared.until.events};
    if (log->active != 0 && !emit(to, fork)) return false;

    /* Deletions and edits may have moved the place where it parts from the others. */
    const bool has_moved = branch->parent != shared.number || branch->fork != shared.until.tick;
    const rtk_operation origin = {.type = RTK_OP_ORIGIN, .tick = branch->fork, .number = branch->parent};
    if (has_moved && !emit(to, origin)) return false;

    if (!export_events(log, shared.until.events, 0, branch->end, to)) return false;

    const rtk_operation name = {.type = RTK_OP_NAME, .number = log->active, .name = branch->name};
    return !branch->name[0] || emit(to, name);
}

/* Leaves the last branch that it exported as the active one. */
static bool export_branches(rtk_event_log *log, destination to) {
    for (rtk_segment *segment = log->segments; segment; segment = segment->next)
        segment->exported = (rtk_export_mark){0};

    uint32_t previous = 0;
    for (uint32_t number = 0; number < log->branches.count; number++) {
        if (rtk_log_has_branch(log, number)) {
            rtk_log_follow(log, number);
            if (!export_branch(log, previous, to)) return false;
            previous = number;
        } else if (number != 0 && !emit(to, (rtk_operation){.type = RTK_OP_SKIP})) {
            return false;
        }
    }
    return true;
}

static bool export_bookmark(const rtk_bookmark *bookmark, uint32_t branch, destination to) {
    return emit(to,
                (rtk_operation){
                    .type = RTK_OP_MARK, .tick = bookmark->tick, .number = branch, .name = bookmark->name});
}

bool rtk_log_export(rtk_event_log *log, rtk_operation_sink *sink, void *user) {
    const destination to = {sink, user};
    const uint32_t active = log->active;
    const bool exported = export_branches(log, to);
    const uint32_t last_exported = log->active;
    rtk_log_follow(log, active);
    if (!exported) return false;

    /* Every new log has a branch 0, so that one cannot be skipped. */
    if (!rtk_log_has_branch(log, 0) && !emit(to, (rtk_operation){.type = RTK_OP_DELETE})) return false;

    for (size_t i = 0; i < log->bookmarks.count; i++) {
        const rtk_bookmark bookmark = rtk_log_bookmark(log, i);
        if (!export_bookmark(&bookmark, bookmark.branch, to)) return false;
    }
    return last_exported == active || emit(to, (rtk_operation){.type = RTK_OP_SWITCH, .number = active});
}

bool rtk_log_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_operation_sink *sink,
                         void *user) {
    const destination to = {sink, user};
    const size_t first_event = origin ? rtk_log_count_before(log, origin + 1) : 0;
    if (!export_events(log, first_event, origin, end, to)) return false;

    const size_t count = rtk_bookmarks_before(&log->bookmarks, end + 1);
    for (size_t i = rtk_bookmarks_before(&log->bookmarks, origin); i < count; i++) {
        const rtk_bookmark bookmark = rtk_log_bookmark(log, i);
        const bool is_on_branch = rtk_log_shared_tick(log, log->active, bookmark.branch) >= bookmark.tick;
        if (is_on_branch && !export_bookmark(&bookmark, 0, to)) return false;
    }
    return true;
}
