#include "timeline/timeline.h"

#include "state/regions.h"

static void *resize_log_memory(void *user, void *memory, size_t old_size, size_t new_size) {
    rtk_timeline *timeline = user;
    void *resized = rtk_resize(&timeline->desc.allocator, memory, old_size, new_size);
    if (resized || !new_size) timeline->log_bytes += new_size - old_size;
    return resized;
}

static bool start(rtk_timeline *timeline, rtk_error *error) {
    const rtk_timeline_desc *desc = &timeline->desc;
    timeline->log = (rtk_event_log){.allocator = {resize_log_memory, timeline},
                                    .base = desc->base_tick,
                                    .forget = rtk_cache_forget,
                                    .hand_over = rtk_cache_hand_over,
                                    .user = &timeline->cache};
    timeline->cache.sim = &desc->sim;
    timeline->cache.log = &timeline->log;
    timeline->constant_hash = rtk_sim_hash_regions(&desc->sim, true);
    timeline->state_is_valid = true;
    timeline->untried = INT64_MAX;
    if (!rtk_log_init(&timeline->log)) return rtk_fail_memory(error, "the event log");
    const int64_t before = rtk_clock_now(&desc->clock);
    if (!rtk_cache_init(&timeline->cache, &desc->allocator, desc->budget, error)) return false;
    rtk_policy_measure_capture(&timeline->cache.policy, rtk_clock_now(&desc->clock) - before);
    return true;
}

bool rtk_check_base_tick(int64_t tick, rtk_error *error) {
    return (tick >= 0 && tick <= RTK_MAX_BASE_TICK) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "the base tick %" PRId64 " is out of range", tick);
}

static void detach(const rtk_sim *sim) {
    if (sim->detach) sim->detach(sim->state);
}

static bool create(const rtk_timeline_desc *desc, bool keeps_base, rtk_timeline **result, rtk_error *error) {
    const rtk_sim *sim = &desc->sim;
    int64_t own_tick = desc->base_tick;
    *result = NULL;
    if (!rtk_check_base_tick(desc->base_tick, error) || !rtk_sim_check(sim, error) ||
        (sim->attach && !sim->attach(sim->state, &own_tick, error)))
        return false;

    rtk_timeline *timeline = rtk_allocate_zeroed(&desc->allocator, sizeof *timeline);
    if (!timeline) {
        detach(sim);
        return rtk_fail_memory(error, "the timeline");
    }
    timeline->desc = *desc;
    if (!keeps_base) timeline->desc.base_tick = own_tick;
    timeline->effects.desc = &timeline->desc;
    timeline->collector = (rtk_listener){rtk_timeline_collect_effect, timeline};
    if (!rtk_check_base_tick(timeline->desc.base_tick, error) || !start(timeline, error)) {
        rtk_timeline_destroy(timeline);
        return false;
    }
    *result = timeline;
    return true;
}

bool rtk_timeline_create(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error) {
    return create(desc, false, timeline, error);
}

bool rtk_timeline_create_at_base(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error) {
    return create(desc, true, timeline, error);
}

void rtk_timeline_destroy(rtk_timeline *timeline) {
    if (!timeline) return;
    detach(&timeline->desc.sim);
    rtk_effects_free(&timeline->effects);
    rtk_log_free(&timeline->log);
    rtk_cache_free(&timeline->cache);
    rtk_free(&timeline->desc.allocator, timeline, sizeof *timeline);
}

bool rtk_timeline_resume(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (timeline->at.tick == rtk_log_active(&timeline->log)->end) return true;
    if (!rtk_log_fork(&timeline->log, timeline->at, timeline->at.tick, error)) return false;
    rtk_cache_drop_rungs_after(&timeline->cache, timeline->at.tick);
    rtk_effects_part(&timeline->effects, rtk_timeline_moment(timeline, timeline->at));
    return true;
}

bool rtk_timeline_check_tick(const rtk_timeline *timeline, const rtk_log_branch *branch, int64_t tick,
                             const char *verb, rtk_error *error) {
    const int64_t base = timeline->desc.base_tick;
    return (tick >= base && tick <= base + branch->end) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "cannot %s tick %" PRId64 ": the timeline runs from %" PRId64 " to %" PRId64, verb, tick,
                    base, base + branch->end);
}

bool rtk_timeline_check_open(const rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    return tick > rtk_log_active(&timeline->log)->final ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "tick %" PRId64 " is final, so its events cannot change",
                    timeline->desc.base_tick + tick);
}

bool rtk_timeline_append(rtk_timeline *timeline, int64_t tick, const rtk_event *event, rtk_error *error) {
    const rtk_sim *sim = &timeline->desc.sim;
    if (timeline->log.active == timeline->keyframes.branch)
        timeline->keyframes.limit = RTK_MIN(timeline->keyframes.limit, tick);
    return rtk_log_append(&timeline->log, tick, event, rtk_sim_event_type(sim, event->type), error);
}

bool rtk_timeline_record(rtk_timeline *timeline, rtk_event event, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    const uint32_t branch = log->active;
    const int64_t tick = timeline->at.tick;
    if (!rtk_sim_check_event(&timeline->desc.sim, &event, error) ||
        !rtk_timeline_check_open(timeline, tick, error) || !rtk_timeline_resume(timeline, error))
        return false;
    rtk_timeline_begin_effects(timeline);
    const bool logged = rtk_timeline_append(timeline, tick, &event, error);
    if (logged &&
        rtk_timeline_settle_effects(timeline, rtk_timeline_apply_events(timeline, true, error), error)) {
        rtk_timeline_deliver_effects(timeline);
        return true;
    }
    if (logged) rtk_log_pop(log);
    if (log->active != branch) rtk_log_unfork(log);
    return logged && rtk_timeline_recover(timeline, tick);
}

bool rtk_timeline_step(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    const int64_t tick = timeline->at.tick;
    rtk_log_branch *branch = rtk_log_active(&timeline->log);
    if (tick == UINT32_MAX)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a timeline cannot span more than 2^32 - 1 ticks");
    rtk_timeline_begin_effects(timeline);
    if (!rtk_timeline_settle_effects(timeline, rtk_timeline_play_tick(timeline, error), error)) {
        /* The tick may have got as far as its checkpoint. */
        rtk_cache_drop_rungs_after(&timeline->cache, branch->end);
        rtk_cache_forget(&timeline->cache, branch->tip, branch->end);
        return rtk_timeline_recover(timeline, tick);
    }
    branch->end = RTK_MAX(branch->end, tick + 1);
    rtk_timeline_deliver_effects(timeline);
    return true;
}

bool rtk_timeline_hash(rtk_timeline *timeline, uint64_t *hash, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error) || !rtk_sim_before_capture(&timeline->desc.sim, error))
        return false;
    *hash = timeline->constant_hash + rtk_sim_hash_regions(&timeline->desc.sim, false);
    return true;
}

int64_t rtk_timeline_tick(const rtk_timeline *timeline) {
    return timeline->desc.base_tick + timeline->at.tick;
}
int64_t rtk_timeline_base(const rtk_timeline *timeline) { return timeline->desc.base_tick; }
int64_t rtk_timeline_end(const rtk_timeline *timeline) {
    return timeline->desc.base_tick + rtk_log_active(&timeline->log)->end;
}
const rtk_sim *rtk_timeline_sim(const rtk_timeline *timeline) { return &timeline->desc.sim; }

rtk_timeline_stats rtk_timeline_get_stats(const rtk_timeline *timeline) {
    return (rtk_timeline_stats){.budget = timeline->cache.budget,
                                .cache_bytes = rtk_cache_bytes(&timeline->cache),
                                .log_bytes = timeline->log_bytes,
                                .effect_bytes = rtk_effects_bytes(&timeline->effects),
                                .checkpoints = timeline->cache.store.snapshots,
                                .tick_ns = (int64_t)timeline->cache.policy.tick_ns,
                                .simulated_ticks = timeline->simulated_ticks,
                                .travels = timeline->travels,
                                .diverged = timeline->diverged};
}

size_t rtk_timeline_events_before(const rtk_timeline *timeline, int64_t tick) {
    return rtk_log_count_before(&timeline->log, RTK_MAX(tick, 0) - timeline->desc.base_tick);
}

bool rtk_timeline_event(const rtk_timeline *timeline, size_t index, rtk_event *event, int64_t *tick) {
    return rtk_log_describe_event(&timeline->log, index, event, tick);
}
