/* Builds a log from operations. Each is first tested against the log as it stands, so that one from a damaged
 * file is refused before it changes anything. A journal is a log that is only built in this way. */
#include "timeline/journal.h"

#include "timeline/log_changes.h"

/* An event may precede neither the last one, nor the place where another branch leaves this one. */
static bool may_append(const rtk_event_log *log, int64_t tick) {
    const rtk_segment *tip = rtk_log_active(log)->tip;
    const rtk_segment *last_fork = tip->children.count ? tip->children.items[tip->children.count - 1] : tip;
    if (tick < last_fork->start.tick) return false;

    const size_t count = rtk_log_count(log);
    return !count || tick >= rtk_log_tick_of(log, count - 1);
}

static bool may_fork(const rtk_event_log *log, const rtk_operation *fork) {
    return fork->tick <= rtk_log_active(log)->end && fork->tick <= fork->end &&
           fork->number >= rtk_log_count_before(log, fork->tick) &&
           fork->number <= rtk_log_count_before(log, fork->tick + 1);
}

static bool may_delete(const rtk_event_log *log, const rtk_operation *deletion) {
    if (!rtk_log_has_branch(log, deletion->number) || deletion->number == log->active) return false;
    if (!deletion->end) return true;

    const uint64_t heir = (uint64_t)deletion->end - 1;
    return rtk_log_has_branch(log, heir) && heir != deletion->number &&
           deletion->tick <= log->branches.items[heir].end;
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

static bool carry_out(rtk_event_log *log, const rtk_operation *operation, const rtk_type *type,
                      rtk_error *error) {
    const uint32_t number = (uint32_t)operation->number;
    switch (operation->type) {
    case RTK_OP_EVENT:
    case RTK_OP_EXTEND:
        rtk_log_active(log)->end = RTK_MAX(rtk_log_active(log)->end, operation->tick);
        return operation->type == RTK_OP_EXTEND ||
               rtk_log_append(log, operation->tick, &operation->event, type, error);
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

bool rtk_log_build(rtk_log_builder *builder, const rtk_operation *operation, const rtk_type *type,
                   rtk_error *error) {
    if (!is_possible(builder, operation))
        return rtk_fail(error, RTK_ERROR_DATA, "it does not follow from what came before");

    /* Hashes, which extend the branch, may lie between an event and its refusal. */
    const bool extends = operation->type == RTK_OP_EXTEND;
    builder->may_pop = operation->type == RTK_OP_EVENT || (builder->may_pop && extends);

    const bool stays_on_branch = extends || operation->type == RTK_OP_EVENT || operation->type == RTK_OP_POP;
    builder->is_fresh_fork = operation->type == RTK_OP_FORK || (builder->is_fresh_fork && stays_on_branch);

    return carry_out(builder->log, operation, type, error);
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
