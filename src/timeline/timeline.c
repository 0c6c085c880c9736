#include "timeline/timeline.h"

#include "state/regions.h"

/* A seek backwards by up to this many ticks counts as reverse play. */
enum { LONGEST_REVERSE_STEP = 32 };

static void *resize_log_memory(void *user, void *memory, size_t old_size, size_t new_size) {
    rtk_timeline *timeline = user;
    void *resized = rtk_resize(&timeline->desc.allocator, memory, old_size, new_size);
    if (resized || !new_size) timeline->log_bytes += new_size - old_size;
    return resized;
}

static bool start(rtk_timeline *timeline, rtk_error *error) {
    const rtk_timeline_desc *desc = &timeline->desc;
    timeline->log = (rtk_event_log){
        .allocator = {resize_log_memory, timeline}, .forget = rtk_cache_forget, .user = &timeline->cache};
    timeline->cache.sim = &desc->sim;
    timeline->cache.log = &timeline->log;
    timeline->constant_hash = rtk_sim_hash_regions(&desc->sim, true);
    timeline->sound = true;
    if (!rtk_log_init(&timeline->log)) return rtk_fail_memory(error, "the event log");
    const int64_t before = rtk_clock_now(&desc->clock);
    if (!rtk_cache_init(&timeline->cache, &desc->allocator, desc->budget, error)) return false;
    rtk_policy_measure_capture(&timeline->cache.policy, rtk_clock_now(&desc->clock) - before);
    return true;
}

bool rtk_timeline_create(const rtk_timeline_desc *desc, rtk_timeline **result, rtk_error *error) {
    *result = NULL;
    if (desc->base_tick < 0 || desc->base_tick > INT64_MAX / 4)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the base tick %" PRId64 " is out of range",
                        desc->base_tick);
    if (!rtk_sim_check(&desc->sim, error)) return false;
    rtk_timeline *timeline = rtk_allocate_zeroed(&desc->allocator, sizeof *timeline);
    if (!timeline) return rtk_fail_memory(error, "the timeline");
    timeline->desc = *desc;
    if (!start(timeline, error)) {
        rtk_timeline_destroy(timeline);
        return false;
    }
    *result = timeline;
    return true;
}

void rtk_timeline_destroy(rtk_timeline *timeline) {
    if (!timeline) return;
    rtk_log_free(&timeline->log);
    rtk_cache_free(&timeline->cache);
    rtk_free(&timeline->desc.allocator, timeline, sizeof *timeline);
}

bool rtk_timeline_resume(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (timeline->at.tick == rtk_log_active(&timeline->log)->end) return true;
    if (!rtk_log_fork(&timeline->log, timeline->at)) return rtk_fail_memory(error, "a branch");
    rtk_cache_drop_rungs_after(&timeline->cache, timeline->at.tick);
    return true;
}

bool rtk_timeline_record(rtk_timeline *timeline, rtk_event event, rtk_error *error) {
    const rtk_sim *sim = &timeline->desc.sim;
    rtk_event_log *log = &timeline->log;
    const uint32_t branch = log->active;
    if (!rtk_sim_check_event(sim, &event, error) || !rtk_timeline_resume(timeline, error)) return false;
    const bool logged = rtk_log_append(log, timeline->at.tick, &event,
                                       sim->event_type_count ? sim->event_types[event.type] : NULL, error);
    if (logged && rtk_timeline_apply_events(timeline, true, error)) return true;
    if (logged) rtk_log_pop(log);
    if (log->active != branch) rtk_log_unfork(log, branch);
    return logged && rtk_timeline_recover(timeline, timeline->at.tick);
}

bool rtk_timeline_step(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    const int64_t tick = timeline->at.tick;
    if (tick == UINT32_MAX)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a timeline cannot span more than 2^32 - 1 ticks");
    if (!rtk_timeline_play_tick(timeline, error)) return rtk_timeline_recover(timeline, tick);
    rtk_log_branch *branch = rtk_log_active(&timeline->log);
    branch->end = RTK_MAX(branch->end, tick + 1);
    return true;
}

/* Credit is saved up where restoring and capturing would outweigh a few ticks. */
static int64_t earn_refill(rtk_timeline *timeline, int64_t steps_back) {
    const rtk_policy *policy = &timeline->cache.policy;
    const double rate = rtk_policy_refill_rate(policy);
    timeline->refill_credit += rate * (double)steps_back;
    if (timeline->refill_credit < rate * (double)(INT64_C(1) << policy->worth)) return 0;
    const int64_t quota = (int64_t)timeline->refill_credit;
    timeline->refill_credit -= (double)quota;
    return quota;
}

bool rtk_timeline_seek(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    if (timeline->busy) return rtk_timeline_enter(timeline, error);
    if (tick < rtk_timeline_base(timeline) || tick > rtk_timeline_end(timeline))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "cannot seek to tick %" PRId64 ": the timeline runs from %" PRId64 " to %" PRId64,
                        tick, rtk_timeline_base(timeline), rtk_timeline_end(timeline));
    const int64_t from = timeline->at.tick, to = tick - timeline->desc.base_tick;
    const bool reversing = to <= from && from - to <= LONGEST_REVERSE_STEP;
    rtk_cache_prune(&timeline->cache, to, reversing);
    return (rtk_timeline_refill(timeline, to, reversing ? earn_refill(timeline, from - to) : 0, error) &&
            rtk_timeline_travel(timeline, to, RTK_NO_DEADLINE, error)) ||
           rtk_timeline_recover(timeline, from);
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
                                .checkpoints = timeline->cache.store.snapshots,
                                .tick_ns = (int64_t)timeline->cache.policy.tick_ns,
                                .simulated_ticks = timeline->simulated_ticks,
                                .diverged = timeline->diverged};
}

size_t rtk_timeline_events_before(const rtk_timeline *timeline, int64_t tick) {
    return rtk_log_count_before(&timeline->log, RTK_MAX(tick, 0) - timeline->desc.base_tick);
}

bool rtk_timeline_event(const rtk_timeline *timeline, size_t index, rtk_event *event, int64_t *tick) {
    if (index >= rtk_log_count(&timeline->log)) return false;
    *tick = timeline->desc.base_tick + rtk_log_read(&timeline->log, index, event);
    return true;
}
