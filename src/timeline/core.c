/* Questions about a timeline, checks of arguments, and changes that run no tick. */
#include "timeline/core.h"

#include "state/regions.h"
#include "state/sim.h"

/* Questions. Their ticks are the user's. */

int64_t rtk_timeline_tick(const rtk_timeline *timeline) {
    return timeline->desc.base_tick + timeline->position.tick;
}

int64_t rtk_timeline_base(const rtk_timeline *timeline) { return timeline->desc.base_tick; }

int64_t rtk_timeline_end(const rtk_timeline *timeline) {
    return timeline->desc.base_tick + rtk_log_active(&timeline->log)->end;
}

const rtk_sim *rtk_timeline_sim(const rtk_timeline *timeline) { return &timeline->desc.sim; }

const rtk_timeline_desc *rtk_timeline_get_desc(const rtk_timeline *timeline) { return &timeline->desc; }

uint64_t rtk_timeline_constant_hash(const rtk_timeline *timeline) { return timeline->constant_hash; }

uint64_t rtk_timeline_travels(const rtk_timeline *timeline) { return timeline->travels; }

rtk_timeline_stats rtk_timeline_get_stats(const rtk_timeline *timeline) {
    return (rtk_timeline_stats){.budget = timeline->cache.budget,
                                .cache_bytes = rtk_cache_bytes(&timeline->cache),
                                .log_bytes = timeline->log_bytes,
                                .effect_bytes = rtk_effects_bytes(&timeline->effects),
                                .checkpoints = timeline->cache.store.snapshots,
                                .tick_ns = (int64_t)timeline->cache.policy.tick_ns,
                                .simulated_ticks = timeline->simulated_ticks,
                                .travels = timeline->travels,
                                .diverged = timeline->has_diverged};
}

rtk_timeline_status rtk_timeline_get_status(const rtk_timeline *timeline) {
    const rtk_log_branch *branch = rtk_log_active(&timeline->log);
    const int64_t base = timeline->desc.base_tick;
    return (rtk_timeline_status){.tick = base + timeline->position.tick,
                                 .end = base + branch->end,
                                 .final = base + branch->final,
                                 .branch = timeline->log.active,
                                 .events = timeline->position.events,
                                 .is_on_detour = timeline->detours > 0,
                                 .state_is_valid = timeline->state_is_valid,
                                 .restores = timeline->restores,
                                 .travels = timeline->travels,
                                 .tick_ns = timeline->cache.policy.tick_ns};
}

size_t rtk_timeline_events_before(const rtk_timeline *timeline, int64_t tick) {
    return rtk_log_count_before(&timeline->log, RTK_MAX(tick, 0) - timeline->desc.base_tick);
}

bool rtk_timeline_event(const rtk_timeline *timeline, size_t index, rtk_event *event, int64_t *tick) {
    return rtk_log_describe_event(&timeline->log, index, event, tick);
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

int64_t rtk_timeline_keyframe_limit(const rtk_timeline *timeline) {
    const rtk_event_log *log = &timeline->log;
    const uint32_t branch = timeline->keyframes.branch;

    int64_t limit = timeline->keyframes.limit;
    if (limit && log->active != branch) limit = RTK_MIN(limit, rtk_log_shared_tick(log, log->active, branch));
    return timeline->desc.base_tick + limit;
}

rtk_keyframe_source rtk_timeline_keyframe_source(const rtk_timeline *timeline) {
    return timeline->keyframes.source;
}

int64_t rtk_timeline_deadline(const rtk_timeline *timeline, int64_t ns) {
    return ns >= RTK_NO_DEADLINE / 2 ? RTK_NO_DEADLINE : rtk_timeline_now(timeline) + ns;
}

/* Checks. */

bool rtk_check_base_tick(int64_t tick, rtk_error *error) {
    return (tick >= 0 && tick <= RTK_MAX_BASE_TICK) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "the base tick %" PRId64 " is out of range", tick);
}

bool rtk_timeline_check_tick(const rtk_timeline *timeline, const rtk_log_branch *branch, int64_t tick,
                             const char *verb, rtk_error *error) {
    const int64_t base = timeline->desc.base_tick;
    return (tick >= base && tick <= base + branch->end) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "cannot %s tick %" PRId64 ": the timeline runs from %" PRId64 " to %" PRId64, verb, tick,
                    base, base + branch->end);
}

bool rtk_timeline_check_reach(const rtk_timeline *timeline, int64_t tick, const char *verb,
                              rtk_error *error) {
    return rtk_timeline_check_tick(timeline, rtk_log_active(&timeline->log), tick, verb, error);
}

bool rtk_timeline_check_history(const rtk_timeline *timeline, const char *deed, rtk_error *error) {
    return timeline->has_history ||
           rtk_fail(error, RTK_ERROR_MISUSE,
                    "cannot %s in a run that keeps no history; --history-mib N gives it one", deed);
}

bool rtk_timeline_check_open(const rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    return tick > rtk_log_active(&timeline->log)->final ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "tick %" PRId64 " is final, so its events cannot change",
                    timeline->desc.base_tick + tick);
}

rtk_log_branch *rtk_timeline_find_branch(const rtk_timeline *timeline, uint32_t number, rtk_error *error) {
    const rtk_event_log *log = &timeline->log;
    if (rtk_log_has_branch(log, number)) return &log->branches.items[number];
    rtk_fail(error, RTK_ERROR_ARGUMENT, "there is no branch %" PRIu32, number);
    return NULL;
}

/* Changes. */

bool rtk_timeline_append(rtk_timeline *timeline, int64_t tick, const rtk_event *event, rtk_error *error) {
    const rtk_sim *sim = &timeline->desc.sim;
    if (timeline->log.active == timeline->keyframes.branch)
        timeline->keyframes.limit = RTK_MIN(timeline->keyframes.limit, tick);
    return rtk_log_append(&timeline->log, tick, event, rtk_sim_event_type(sim, event->type), error);
}

void rtk_timeline_tell_log_settled(const rtk_timeline *timeline) {
    for (const rtk_observer *observer = timeline->log.observers; observer; observer = observer->next)
        if (observer->log_settled) observer->log_settled(observer->user);
}

int64_t rtk_timeline_follow(rtk_timeline *timeline, uint32_t number) {
    const int64_t shared = rtk_log_shared_tick(&timeline->log, timeline->log.active, number);
    rtk_log_follow(&timeline->log, number);
    rtk_cache_drop_rungs_after(&timeline->cache, shared);
    timeline->state_is_valid &= timeline->position.tick < shared;
    return shared;
}

void rtk_timeline_invalidate(rtk_timeline *timeline) { timeline->state_is_valid = false; }

void rtk_timeline_note_divergence(rtk_timeline *timeline) { timeline->has_diverged = true; }

void rtk_timeline_assume_final(rtk_timeline *timeline, int64_t tick) {
    assert(tick >= timeline->desc.base_tick - 1 && tick <= rtk_timeline_end(timeline));
    rtk_log_active(&timeline->log)->final = tick - timeline->desc.base_tick;
}

rtk_stepper *rtk_timeline_timer(rtk_timeline *timeline) { return &timeline->timer; }

bool rtk_timeline_set_stepper(rtk_timeline *timeline, rtk_stepper stepper) {
    if (stepper.step && timeline->stepper.step) return false;
    timeline->stepper = stepper;
    return true;
}

void rtk_timeline_set_keyframe_source(rtk_timeline *timeline, rtk_keyframe_source source, int64_t safe_end) {
    assert(source.nearest && source.load && safe_end >= timeline->desc.base_tick);
    timeline->keyframes.source = source;
    timeline->keyframes.branch = timeline->log.active;
    timeline->keyframes.limit = rtk_log_active(&timeline->log)->end + 1;
    if (safe_end != INT64_MAX) timeline->first_untried = safe_end - timeline->desc.base_tick + 1;
}

void rtk_timeline_observe(rtk_timeline *timeline, rtk_observer *observer) {
    rtk_log_observe(&timeline->log, observer);
}

void rtk_timeline_unobserve(rtk_timeline *timeline, const rtk_observer *observer) {
    rtk_log_forget_observer(&timeline->log, observer);
}
