/* Building a log from operations, and taking one apart into them. A journal is a log that is only built. */
#include "timeline/journal.h"

static bool may_append(const rtk_event_log *log, int64_t tick) {
    const rtk_segment *tip = rtk_log_active(log)->tip;
    const size_t count = rtk_log_count(log), children = tip->children.count;
    return tick >= (children ? tip->children.items[children - 1] : tip)->start.tick &&
           (!count || tick >= rtk_log_tick_of(log, count - 1));
}

static bool may_fork(const rtk_event_log *log, const rtk_operation *fork) {
    return fork->tick <= rtk_log_active(log)->end && fork->tick <= fork->end &&
           fork->number >= rtk_log_count_before(log, fork->tick) &&
           fork->number <= rtk_log_count_before(log, fork->tick + 1);
}

static bool may_delete(const rtk_event_log *log, const rtk_operation *deletion) {
    if (!rtk_log_has_branch(log, deletion->number) || deletion->number == log->active) return false;
    const uint64_t heir = (uint64_t)deletion->end - 1;
    return !deletion->end || (rtk_log_has_branch(log, heir) && heir != deletion->number &&
                              deletion->tick <= log->branches.items[heir].end);
}

static bool is_possible(const rtk_log_builder *builder, const rtk_operation *operation) {
    const rtk_event_log *log = builder->log;
    switch (operation->type) {
    case RTK_OP_EVENT: return may_append(log, operation->tick);
    case RTK_OP_EXTEND: return true;
    case RTK_OP_SKIP: return log->branches.count < RTK_MAX_BRANCHES;
    case RTK_OP_POP: return builder->may_pop;
    case RTK_OP_FORK: return may_fork(log, operation);
    case RTK_OP_UNFORK: return builder->is_fresh_fork;
    case RTK_OP_REPLACE:
        return builder->is_fresh_fork &&
               rtk_log_active(log)->end == log->branches.items[rtk_log_active(log)->parent].end;
    case RTK_OP_SWITCH:
    case RTK_OP_NAME: return rtk_log_has_branch(log, operation->number);
    case RTK_OP_DELETE: return may_delete(log, operation);
    case RTK_OP_MARK:
        return rtk_log_has_branch(log, operation->number) &&
               operation->tick <= log->branches.items[operation->number].end;
    case RTK_OP_UNMARK: return operation->number < log->bookmarks.count;
    case RTK_OP_ORIGIN: return operation->number < log->active && operation->tick <= rtk_log_active(log)->end;
    }
    return false;
}

bool rtk_log_build(rtk_log_builder *builder, const rtk_operation *operation, const rtk_type *type,
                   rtk_error *error) {
    rtk_event_log *log = builder->log;
    const rtk_operation_type what = operation->type;
    const uint32_t number = (uint32_t)operation->number;
    if (!is_possible(builder, operation))
        return rtk_fail(error, RTK_ERROR_DATA, "it does not follow from what came before");
    /* Hashes, which extend the branch, may lie between an event and its refusal. */
    builder->may_pop = what == RTK_OP_EVENT || (builder->may_pop && what == RTK_OP_EXTEND);
    builder->is_fresh_fork = what == RTK_OP_FORK || (builder->is_fresh_fork && what <= RTK_OP_POP);
    switch (what) {
    case RTK_OP_EVENT:
    case RTK_OP_EXTEND:
        rtk_log_active(log)->end = RTK_MAX(rtk_log_active(log)->end, operation->tick);
        return what == RTK_OP_EXTEND || rtk_log_append(log, operation->tick, &operation->event, type, error);
    case RTK_OP_POP: rtk_log_pop(log); break;
    case RTK_OP_FORK:
        return rtk_log_fork(log, (rtk_position){operation->tick, (size_t)operation->number}, operation->end,
                            error);
    case RTK_OP_UNFORK: rtk_log_unfork(log); break;
    case RTK_OP_REPLACE: rtk_log_replace(log); break;
    case RTK_OP_SWITCH: rtk_log_switch(log, number); break;
    case RTK_OP_DELETE:
        rtk_log_delete(log, number,
                       operation->end ? &(rtk_heir){(uint32_t)(operation->end - 1), operation->tick} : NULL);
        break;
    case RTK_OP_NAME: return rtk_log_name(log, number, operation->name, error);
    case RTK_OP_MARK: return rtk_log_mark(log, number, operation->tick, operation->name, error);
    case RTK_OP_UNMARK: rtk_log_unmark(log, number); break;
    case RTK_OP_ORIGIN:
        rtk_log_active(log)->parent = number;
        rtk_log_active(log)->fork = operation->tick;
        break;
    case RTK_OP_SKIP:
        return rtk_array_push(&log->allocator, &log->branches, (rtk_log_branch){0}) ||
               rtk_fail_memory(error, "a branch");
    }
    return true;
}

static bool export_events(const rtk_event_log *log, size_t first, int64_t origin, int64_t end,
                          rtk_operation_sink *sink, void *user) {
    for (size_t i = first, count = rtk_log_count_before(log, end + 1); i < count; i++) {
        rtk_operation operation = {.type = RTK_OP_EVENT};
        operation.tick = rtk_log_read(log, i, &operation.event);
        if (!sink(user, &operation)) return false;
    }
    return end <= origin || sink(user, &(rtk_operation){.type = RTK_OP_EXTEND, .tick = end});
}

/* Notes that the active branch is now exported as `number`. Gives the most of it that was before, and as
 * which. */
static rtk_export_mark mark_path(const rtk_event_log *log, uint32_t number) {
    rtk_position until = {rtk_log_active(log)->end, rtk_log_count(log)};
    for (rtk_segment *segment = rtk_log_active(log)->tip; segment;
         until = segment->start, segment = segment->parent) {
        rtk_export_mark old = segment->exported;
        if (!old.is_set || rtk_position_before(old.until, until))
            segment->exported = (rtk_export_mark){true, number, until};
        if (rtk_position_before(until, old.until)) old.until = until;
        if (old.is_set) return old;
    }
    return (rtk_export_mark){0};
}

/* `previous` is the branch that the operations so far leave active. */
static bool export_branch(const rtk_event_log *log, uint32_t previous, rtk_operation_sink *sink, void *user) {
    const rtk_log_branch *branch = rtk_log_active(log);
    const uint32_t number = log->active;
    const rtk_export_mark shared = mark_path(log, number);
    /* Deletions and edits may have moved the place where it parts from the others. */
    const bool has_moved = branch->parent != shared.number || branch->fork != shared.until.tick;
    return (shared.number == previous ||
            sink(user, &(rtk_operation){.type = RTK_OP_SWITCH, .number = shared.number})) &&
           (!number || sink(user, &(rtk_operation){RTK_OP_FORK, shared.until.tick, branch->end,
                                                   .number = shared.until.events})) &&
           (!has_moved ||
            sink(user, &(rtk_operation){RTK_OP_ORIGIN, branch->fork, .number = branch->parent})) &&
           export_events(log, shared.until.events, 0, branch->end, sink, user) &&
           (!*branch->name ||
            sink(user, &(rtk_operation){RTK_OP_NAME, .number = number, .name = branch->name}));
}

bool rtk_log_export(rtk_event_log *log, rtk_operation_sink *sink, void *user) {
    const uint32_t active = log->active;
    uint32_t previous = 0;
    bool fine = true;
    for (rtk_segment *segment = log->segments; segment; segment = segment->next)
        segment->exported = (rtk_export_mark){0};
    for (uint32_t i = 0; fine && i < log->branches.count; i++) {
        if (!rtk_log_has_branch(log, i)) {
            fine = !i || sink(user, &(rtk_operation){.type = RTK_OP_SKIP});
            continue;
        }
        rtk_log_follow(log, i);
        fine = export_branch(log, previous, sink, user);
        previous = i;
    }
    rtk_log_follow(log, active);
    fine = fine && (rtk_log_has_branch(log, 0) || sink(user, &(rtk_operation){.type = RTK_OP_DELETE}));
    for (size_t i = 0; fine && i < log->bookmarks.count; i++) {
        const rtk_bookmark mark = rtk_log_bookmark(log, i);
        fine = sink(user, &(rtk_operation){RTK_OP_MARK, mark.tick, .number = mark.branch, .name = mark.name});
    }
    return fine && (previous == active || sink(user, &(rtk_operation){RTK_OP_SWITCH, .number = active}));
}

bool rtk_log_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_operation_sink *sink,
                         void *user) {
    bool fine =
        export_events(log, origin ? rtk_log_count_before(log, origin + 1) : 0, origin, end, sink, user);
    const size_t count = rtk_bookmarks_before(&log->bookmarks, end + 1);
    for (size_t i = rtk_bookmarks_before(&log->bookmarks, origin); fine && i < count; i++) {
        const rtk_bookmark mark = rtk_log_bookmark(log, i);
        if (rtk_log_shared_tick(log, log->active, mark.branch) >= mark.tick)
            fine = sink(user, &(rtk_operation){RTK_OP_MARK, mark.tick, .name = mark.name});
    }
    return fine;
}

/* Journals. The ticks of these functions are the user's. */

rtk_journal *rtk_journal_create(const rtk_allocator *allocator, int64_t base, rtk_journal_detail detail) {
    assert(base >= 0 && base <= RTK_MAX_BASE_TICK);
    rtk_journal *journal = rtk_allocate_zeroed(allocator, sizeof *journal);
    if (!journal) return NULL;

    journal->log =
        (rtk_event_log){.allocator = *allocator, .base = base, .is_outline = detail == RTK_JOURNAL_OUTLINE};
    journal->builder.log = &journal->log;
    if (rtk_log_init(&journal->log)) return journal;
    rtk_journal_destroy(journal);
    return NULL;
}

void rtk_journal_destroy(rtk_journal *journal) {
    if (!journal) return;
    const rtk_allocator allocator = journal->log.allocator;
    rtk_log_free(&journal->log);
    rtk_free(&allocator, journal, sizeof *journal);
}

bool rtk_journal_apply(rtk_journal *journal, const rtk_operation *operation, rtk_error *error) {
    rtk_operation from_base = *operation;
    rtk_operation_shift(&from_base, -journal->log.base);
    assert(from_base.tick >= 0 && from_base.end >= 0);
    return rtk_log_build(&journal->builder, &from_base, NULL, error);
}

uint64_t rtk_journal_effort(const rtk_journal *journal) { return journal->log.effort; }

rtk_journal_status rtk_journal_get_status(const rtk_journal *journal) {
    const rtk_event_log *log = &journal->log;
    const rtk_log_branch *branch = rtk_log_active(log);
    return (rtk_journal_status){.branch_count = (uint32_t)log->branches.count,
                                .branch = log->active,
                                .parent = branch->parent,
                                .fork = log->base + branch->fork,
                                .end = log->base + branch->end,
                                .events = rtk_log_count(log),
                                .bookmarks = log->bookmarks.count};
}

size_t rtk_journal_events_before(const rtk_journal *journal, int64_t tick) {
    return rtk_log_count_before(&journal->log, RTK_MAX(tick, 0) - journal->log.base);
}

bool rtk_journal_event(const rtk_journal *journal, size_t index, rtk_event *event, int64_t *tick) {
    return rtk_log_describe_event(&journal->log, index, event, tick);
}

bool rtk_journal_branch(const rtk_journal *journal, uint32_t number, rtk_branch *branch) {
    return rtk_log_describe_branch(&journal->log, number, branch);
}

bool rtk_journal_bookmark(const rtk_journal *journal, size_t index, rtk_bookmark *bookmark) {
    if (index >= journal->log.bookmarks.count) return false;
    *bookmark = rtk_log_bookmark(&journal->log, index);
    bookmark->tick += journal->log.base;
    return true;
}
