/* Walks each branch as the active one, and gives its operations to a sink. */
#include "timeline/export.h"

#include "timeline/log_changes.h"

typedef struct {
    rtk_operation_sink *sink;
    void *user;
} destination;

static bool emit(destination to, rtk_operation operation) { return to.sink(to.user, &operation); }

/* Gives the active branch's events from the index `first` up to `last`, and then that tick as its end. */
static bool export_events(const rtk_event_log *log, size_t first, int64_t origin, rtk_position last,
                          destination to) {
    for (size_t i = first; i < last.events; i++) {
        rtk_operation operation = {.type = RTK_OP_EVENT};
        operation.tick = rtk_log_read(log, i, &operation.event);
        if (!emit(to, operation)) return false;
    }
    return last.tick <= origin || emit(to, (rtk_operation){.type = RTK_OP_EXTEND, .tick = last.tick});
}

typedef struct {
    rtk_event_log *log;
    destination to;
    rtk_log_part part;
    rtk_position first, last; /* of the part; only a stem is held to `last` */
    uint32_t stem;            /* the first branch that passes the cut, which stands for them all before it */
    uint32_t left_active;     /* by the operations so far, in their numbering */
} log_export;

/* Whether the part has that branch, or a stem in its place. The whole keeps the numbers of deleted ones. */
static bool is_numbered(const log_export *job, uint32_t number) {
    if (job->part.side == RTK_LOG_WHOLE) return true;
    return rtk_log_has_branch(job->log, number) &&
           (job->part.side == RTK_LOG_BEFORE_CUT || job->log->branches.items[number].exported.passes_cut);
}

static bool is_on_stem(const log_export *job, uint32_t number) {
    return job->part.side == RTK_LOG_BEFORE_CUT && job->log->branches.items[number].exported.passes_cut;
}

static uint32_t exported_number(const log_export *job, uint32_t number) {
    return job->log->branches.items[is_on_stem(job, number) ? job->stem : number].exported.number;
}

static bool is_exported(const log_export *job, uint32_t number) {
    return is_numbered(job, number) && (number == job->stem || !is_on_stem(job, number));
}

static void number_branches(log_export *job) {
    rtk_event_log *log = job->log;
    uint32_t count = 0;
    for (uint32_t number = 0; number < log->branches.count; number++) {
        rtk_log_branch *branch = &log->branches.items[number];
        branch->exported.passes_cut = job->part.side != RTK_LOG_WHOLE && branch->tip &&
                                      rtk_log_shared_tick(log, log->active, number) >= job->part.cut;
        if (branch->exported.passes_cut) job->stem = RTK_MIN(job->stem, number);
        if (is_exported(job, number)) branch->exported.number = count++;
    }
}

/* Marks the active branch as exported up to `until`. Gives how much of it had gone out before, and with which
 * branch. */
static rtk_export_mark mark_path(const rtk_event_log *log, uint32_t number, rtk_position until) {
    for (rtk_segment *segment = rtk_log_active(log)->tip; segment; segment = segment->parent) {
        rtk_export_mark old = segment->exported;
        if (!old.is_set || rtk_position_before(old.until, until))
            segment->exported = (rtk_export_mark){.is_set = true, .number = number, .until = until};

        if (old.is_set) {
            if (rtk_position_before(until, old.until)) old.until = until;
            return old;
        }
        if (rtk_position_before(segment->start, until)) until = segment->start;
    }
    return (rtk_export_mark){0};
}

static bool switch_to(log_export *job, uint32_t number) {
    const bool is_there = number == job->left_active;
    job->left_active = number;
    return is_there || emit(job->to, (rtk_operation){.type = RTK_OP_SWITCH, .number = number});
}

/* Deletions and edits may have moved the place where the active branch parts from the others. */
static bool export_origin(const log_export *job, rtk_export_mark shared, int64_t end) {
    const rtk_log_branch *branch = rtk_log_active(job->log);
    if (!is_numbered(job, branch->parent) || branch->fork < job->first.tick || branch->fork > end)
        return true;

    const uint32_t parent = exported_number(job, branch->parent);
    return (parent == shared.number && branch->fork == shared.until.tick) ||
           emit(job->to, (rtk_operation){.type = RTK_OP_ORIGIN, .tick = branch->fork, .number = parent});
}

static bool export_active_branch(log_export *job) {
    const rtk_event_log *log = job->log;
    const rtk_log_branch *branch = rtk_log_active(log);
    const uint32_t number = branch->exported.number;
    const bool is_stem = is_on_stem(job, log->active);
    const rtk_position last = is_stem ? job->last : (rtk_position){branch->end, rtk_log_count(log)};
    rtk_export_mark shared = mark_path(log, number, last);
    if (!shared.is_set) shared.until = job->first;

    const rtk_operation fork = {.type = RTK_OP_FORK,
                                .tick = shared.until.tick,
                                .end = last.tick,
                                .number = shared.until.events - job->first.events};
    if (!switch_to(job, shared.number) || (number != 0 && !emit(job->to, fork))) return false;
    job->left_active = number;

    const rtk_operation name = {.type = RTK_OP_NAME, .number = number, .name = branch->name};
    return export_origin(job, shared, last.tick) &&
           export_events(log, shared.until.events, job->first.tick, last, job->to) &&
           (is_stem || !branch->name[0] || emit(job->to, name));
}

/* Leaves the last branch that it exported as the active one. */
static bool export_branches(log_export *job) {
    rtk_event_log *log = job->log;
    for (rtk_segment *segment = log->segments; segment; segment = segment->next)
        segment->exported = (rtk_export_mark){0};

    for (uint32_t number = 0; number < log->branches.count; number++) {
        if (!is_exported(job, number)) continue;
        if (rtk_log_has_branch(log, number)) {
            rtk_log_follow(log, number);
            if (!export_active_branch(job)) return false;
        } else if (number != 0 && !emit(job->to, (rtk_operation){.type = RTK_OP_SKIP})) {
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

static bool export_bookmarks(const log_export *job) {
    for (size_t i = 0; i < job->log->bookmarks.count; i++) {
        const rtk_bookmark bookmark = rtk_log_bookmark(job->log, i);
        const bool is_past_cut =
            job->log->branches.items[bookmark.branch].exported.passes_cut && bookmark.tick >= job->part.cut;
        if (is_past_cut == (job->part.side == RTK_LOG_FROM_CUT) &&
            !export_bookmark(&bookmark, exported_number(job, bookmark.branch), job->to))
            return false;
    }
    return true;
}

bool rtk_log_export(rtk_event_log *log, rtk_log_part part, rtk_operation_sink *sink, void *user) {
    log_export job = {.log = log, .to = {sink, user}, .part = part, .stem = UINT32_MAX};
    if (part.side != RTK_LOG_WHOLE)
        *(part.side == RTK_LOG_FROM_CUT ? &job.first : &job.last) =
            (rtk_position){part.cut, rtk_log_count_before(log, part.cut)};
    number_branches(&job);

    const uint32_t active = log->active;
    const bool exported = export_branches(&job);
    rtk_log_follow(log, active);
    if (!exported) return false;

    /* Every new log has a branch 0, so that one cannot be skipped. */
    const bool lacks_first = part.side == RTK_LOG_WHOLE && !rtk_log_has_branch(log, 0);
    if (lacks_first && !emit(job.to, (rtk_operation){.type = RTK_OP_DELETE})) return false;
    return export_bookmarks(&job) && switch_to(&job, exported_number(&job, active));
}

bool rtk_log_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_operation_sink *sink,
                         void *user) {
    const destination to = {sink, user};
    const size_t first_event = origin ? rtk_log_count_before(log, origin + 1) : 0;
    const rtk_position last = {end, rtk_log_count_before(log, end + 1)};
    if (!export_events(log, first_event, origin, last, to)) return false;

    const size_t count = rtk_bookmarks_before(&log->bookmarks, end + 1);
    for (size_t i = rtk_bookmarks_before(&log->bookmarks, origin); i < count; i++) {
        const rtk_bookmark bookmark = rtk_log_bookmark(log, i);
        const bool is_on_branch = rtk_log_shared_tick(log, log->active, bookmark.branch) >= bookmark.tick;
        if (is_on_branch && !export_bookmark(&bookmark, 0, to)) return false;
    }
    return true;
}
