/* The operations for the layers above that only pass a question on to a part of the timeline. This is where
 * the user's ticks become ticks from the base, and back. The others are beside the code that they share. */
#include "timeline/operations.h"

#include "state/regions.h"
#include "timeline/journal.h"
#include "timeline/timeline.h"

const rtk_timeline_desc *rtk_timeline_get_desc(const rtk_timeline *timeline) { return &timeline->desc; }

uint64_t rtk_timeline_constant_hash(const rtk_timeline *timeline) { return timeline->constant_hash; }

rtk_timeline_status rtk_timeline_get_status(const rtk_timeline *timeline) {
    const rtk_log_branch *branch = rtk_log_active(&timeline->log);
    const int64_t base = timeline->desc.base_tick;
    return (rtk_timeline_status){.tick = base + timeline->at.tick,
                                 .end = base + branch->end,
                                 .final = base + branch->final,
                                 .branch = timeline->log.active,
                                 .is_on_detour = timeline->detours > 0,
                                 .state_is_valid = timeline->state_is_valid,
                                 .restores = timeline->restores,
                                 .tick_ns = timeline->cache.policy.tick_ns};
}

bool rtk_timeline_check_reach(const rtk_timeline *timeline, int64_t tick, const char *verb,
                              rtk_error *error) {
    return rtk_timeline_check_tick(timeline, rtk_log_active(&timeline->log), tick, verb, error);
}

int64_t rtk_timeline_nearest_checkpoint(const rtk_timeline *timeline, int64_t tick) {
    const int64_t base = timeline->desc.base_tick;
    assert(tick >= base);
    return base + rtk_cache_nearest(&timeline->cache, tick - base).tick;
}

int64_t rtk_timeline_shared_tick(const rtk_timeline *timeline, uint32_t branch) {
    const rtk_event_log *log = &timeline->log;
    assert(rtk_log_has_branch(log, branch));
    return timeline->desc.base_tick + rtk_log_shared_tick(log, log->active, branch);
}

bool rtk_timeline_shares(const rtk_timeline *timeline, uint32_t branch, int64_t tick, size_t events) {
    const rtk_position through = {tick - timeline->desc.base_tick, events};
    return rtk_log_has_branch(&timeline->log, branch) && rtk_log_shares(&timeline->log, branch, through);
}

void rtk_timeline_invalidate(rtk_timeline *timeline) { timeline->state_is_valid = false; }

void rtk_timeline_note_divergence(rtk_timeline *timeline) { timeline->diverged = true; }

void rtk_timeline_assume_final(rtk_timeline *timeline, int64_t tick) {
    assert(tick >= timeline->desc.base_tick - 1 && tick <= rtk_timeline_end(timeline));
    rtk_log_active(&timeline->log)->final = tick - timeline->desc.base_tick;
}

/* Moving the state. */

bool rtk_timeline_visit(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    assert(tick >= timeline->desc.base_tick && tick <= rtk_timeline_end(timeline));
    return rtk_timeline_travel(timeline, tick - timeline->desc.base_tick, ns, error);
}

bool rtk_timeline_finish_tick(rtk_timeline *timeline, rtk_error *error) {
    assert(timeline->state_is_valid);
    return rtk_timeline_apply_events(timeline, false, error);
}

bool rtk_timeline_end_travel(rtk_timeline *timeline, int64_t from, bool succeeded) {
    if (!succeeded) return rtk_timeline_recover(timeline, from - timeline->desc.base_tick);
    timeline->travels++;
    return true;
}

bool rtk_timeline_set_stepper(rtk_timeline *timeline, rtk_stepper stepper) {
    if (stepper.step && timeline->stepper.step) return false;
    timeline->stepper = stepper;
    return true;
}

bool rtk_timeline_trace_tick(rtk_timeline *timeline, int64_t tick, rtk_stepper stepper, rtk_error *error) {
    const bool is_base = tick == timeline->desc.base_tick;
    assert(is_base || rtk_timeline_tick(timeline) == tick - 1);
    if (is_base && !rtk_timeline_restore_base(timeline, error)) return false;

    const rtk_stepper usual = timeline->stepper;
    timeline->stepper = stepper;
    const bool ran =
        is_base ? rtk_timeline_finish_tick(timeline, error) : rtk_timeline_run_to(timeline, tick, error);
    timeline->stepper = usual;
    timeline->restores++; /* the usual stepper has not seen this tick */
    return ran;
}

/* The log as operations. */

void rtk_timeline_observe(rtk_timeline *timeline, rtk_observer *observer) {
    rtk_log_observe(&timeline->log, observer);
}

void rtk_timeline_unobserve(rtk_timeline *timeline, const rtk_observer *observer) {
    rtk_log_forget_observer(&timeline->log, observer);
}

typedef struct {
    int64_t base;
    rtk_operation_sink *sink;
    void *user;
} exporter;

static bool export_operation(void *user, const rtk_operation *operation) {
    const exporter *to = user;
    rtk_operation shifted = *operation;
    rtk_operation_shift(&shifted, to->base);
    return to->sink(to->user, &shifted);
}

bool rtk_timeline_export(rtk_timeline *timeline, rtk_operation_sink *sink, void *user) {
    return rtk_log_export(&timeline->log, export_operation,
                          &(exporter){timeline->desc.base_tick, sink, user});
}

bool rtk_timeline_export_span(const rtk_timeline *timeline, int64_t first, int64_t end,
                              rtk_operation_sink *sink, void *user) {
    const int64_t base = timeline->desc.base_tick;
    assert(first >= base && end <= rtk_timeline_end(timeline));
    return rtk_log_export_span(&timeline->log, first - base, end - base, export_operation,
                               &(exporter){base, sink, user});
}

/* Replaying. */

typedef struct {
    rtk_log_builder builder;
    const rtk_sim *sim;
    rtk_event_converter *convert;
    void *user;
    rtk_error *error;
} importer;

static bool import_operation(void *user, const rtk_operation *operation) {
    importer *into = user;
    if (operation->type != RTK_OP_EVENT) return rtk_log_build(&into->builder, operation, NULL, into->error);

    rtk_operation converted = *operation;
    if (!into->convert(into->user, &converted.event, into->error)) return false;
    const rtk_type *type = rtk_sim_event_type(into->sim, converted.event.type);
    return rtk_log_build(&into->builder, &converted, type, into->error);
}

bool rtk_timeline_import(rtk_timeline *timeline, rtk_journal *journal, rtk_event_converter *convert,
                         void *user, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    assert(!journal->log.is_outline && journal->log.base == log->base);
    assert(log->branches.count == 1 && !rtk_log_count(log) && !rtk_log_active(log)->end);

    importer into = {{.log = log}, &timeline->desc.sim, convert, user, error};
    return rtk_log_export(&journal->log, import_operation, &into);
}

void rtk_timeline_set_keyframe_source(rtk_timeline *timeline, rtk_keyframe_source source, int64_t safe_end) {
    assert(source.nearest && source.load && safe_end >= timeline->desc.base_tick);
    timeline->keyframes.source = source;
    timeline->keyframes.branch = timeline->log.active;
    timeline->keyframes.limit = rtk_log_active(&timeline->log)->end + 1;
    if (safe_end != INT64_MAX) timeline->untried = safe_end - timeline->desc.base_tick + 1;
}

rtk_keyframe_source rtk_timeline_keyframe_source(const rtk_timeline *timeline) {
    return timeline->keyframes.source;
}
