/* Making a timeline, and playing it forwards: stepping, recording and resuming.
 *
 * A call that fails takes back what it added to the log, and then restores the tick at which it began.
 * core.h has the timeline's data, and a map of this folder. */
#include "state/hash.h"
#include "state/regions.h"
#include "state/sim.h"
#include "timeline/effect_delivery.h"
#include "timeline/simulate.h"
#include "timeline/travel.h"

/* The log's allocator, which counts its bytes. */
static void *resize_log_memory(void *user, void *memory, size_t old_size, size_t new_size) {
    rtk_timeline *timeline = user;
    void *resized = rtk_resize(&timeline->desc.allocator, memory, old_size, new_size);
    if (resized || !new_size) timeline->log_bytes += new_size - old_size;
    return resized;
}

/* Sets up the log, and captures the base as the first checkpoint. */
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
    timeline->first_untried = INT64_MAX;

    if (!rtk_log_init(&timeline->log)) return rtk_fail_memory(error, "the event log");
    if (!timeline->has_history) return true;

    const int64_t before = rtk_clock_now(&desc->clock);
    if (!rtk_cache_init(&timeline->cache, &desc->allocator, desc->budget, error)) return false;

    /* The base of a watched heap is read whole, which says nothing of what later captures will cost. */
    if (!timeline->cache.store.mirror_size)
        rtk_policy_measure_capture(&timeline->cache.policy, rtk_clock_now(&desc->clock) - before);
    return true;
}

typedef struct {
    bool keeps_base; /* otherwise a simulation that counts its own ticks sets the base */
    bool no_history;
} variant;

static bool create(const rtk_timeline_desc *desc, variant how, rtk_timeline **result, rtk_error *error) {
    const rtk_sim *sim = &desc->sim;
    int64_t own_tick = desc->base_tick;
    *result = NULL;
    if (!rtk_check_base_tick(desc->base_tick, error) || !rtk_sim_check(sim, error)) return false;
    if (!rtk_sim_attach(sim, &own_tick, error)) return false;

    rtk_timeline *timeline = rtk_allocate_zeroed(&desc->allocator, sizeof *timeline);
    if (!timeline) {
        rtk_sim_detach(sim);
        return rtk_fail_memory(error, "the timeline");
    }

    timeline->desc = *desc;
    timeline->has_history = !how.no_history;
    if (!how.keeps_base) timeline->desc.base_tick = own_tick;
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
    return create(desc, (variant){0}, timeline, error);
}

bool rtk_timeline_create_at_base(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error) {
    return create(desc, (variant){.keeps_base = true}, timeline, error);
}

bool rtk_timeline_create_without_history(const rtk_timeline_desc *desc, rtk_timeline **timeline,
                                         rtk_error *error) {
    return create(desc, (variant){.no_history = true}, timeline, error);
}

void rtk_timeline_destroy(rtk_timeline *timeline) {
    if (!timeline) return;
    rtk_sim_detach(&timeline->desc.sim);
    rtk_effects_free(&timeline->effects);
    rtk_log_free(&timeline->log);
    rtk_cache_free(&timeline->cache);
    rtk_free(&timeline->desc.allocator, timeline, sizeof *timeline);
}

bool rtk_timeline_resume(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (timeline->position.tick == rtk_log_active(&timeline->log)->end) return true;

    if (!rtk_log_fork(&timeline->log, timeline->position, timeline->position.tick, error)) return false;
    rtk_cache_drop_rungs_after(&timeline->cache, timeline->position.tick);
    rtk_effects_cut_after(&timeline->effects, rtk_timeline_moment(timeline, timeline->position));
    return true;
}

bool rtk_timeline_record(rtk_timeline *timeline, rtk_event event, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    const uint32_t original_branch = log->active;
    const int64_t tick = timeline->position.tick;
    if (!rtk_sim_check_event(&timeline->desc.sim, &event, error)) return false;
    if (!rtk_timeline_check_open(timeline, tick, error)) return false;
    if (!rtk_timeline_resume(timeline, error)) return false;

    rtk_timeline_begin_effects(timeline);
    if (!rtk_timeline_append(timeline, tick, &event, error)) {
        if (log->active != original_branch) rtk_log_unfork(log);
        return false;
    }

    rtk_timeline_tell_log_settled(timeline);
    const bool applied = rtk_timeline_apply_events(timeline, true, error);
    if (!rtk_timeline_settle_effects(timeline, applied, error)) {
        rtk_log_pop(log);
        if (log->active != original_branch) rtk_log_unfork(log);
        return rtk_timeline_recover(timeline, tick);
    }

    rtk_timeline_deliver_effects(timeline);
    return true;
}

bool rtk_timeline_step(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    const int64_t tick = timeline->position.tick;
    rtk_log_branch *branch = rtk_log_active(&timeline->log);
    if (tick == UINT32_MAX)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a timeline cannot span more than 2^32 - 1 ticks");

    rtk_timeline_begin_effects(timeline);
    const bool played = rtk_timeline_play_tick(timeline, error);
    if (!rtk_timeline_settle_effects(timeline, played, error)) {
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
