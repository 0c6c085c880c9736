/* Captures checkpoints and compares the state with them, and reports what goes wrong. */
#include "timeline/checkpoint.h"

#include "state/regions.h"

bool rtk_timeline_may_read(rtk_timeline *timeline) {
    const rtk_sim *sim = &timeline->desc.sim;
    if (!sim->before_capture) return true;

    rtk_error problem;
    problem.status = RTK_OK;
    const bool is_readable = rtk_sim_before_capture(sim, &problem);
    if (!is_readable && !timeline->is_unreadable && problem.status != RTK_OK)
        rtk_tell(&timeline->desc.reporter, problem.status, "the state of tick %" PRId64 " cannot be read: %s",
                 rtk_timeline_tick(timeline), problem.message);
    timeline->is_unreadable = !is_readable;
    return is_readable;
}

static void compare(rtk_timeline *timeline, rtk_checkpoint checkpoint) {
    const int64_t source = checkpoint.source;

    char place[160];
    if (rtk_store_differs(&timeline->cache.store, checkpoint.snapshot, &timeline->desc.sim, place,
                          sizeof place)) {
        const int64_t base = timeline->desc.base_tick;
        const bool names_a_field = strncmp(place, "offset ", strlen("offset ")) != 0;
        timeline->has_diverged = true;
        rtk_tell(&timeline->desc.reporter, RTK_ERROR_DIVERGENCE,
                 "the simulation diverged between tick %" PRId64 " and tick %" PRId64
                 ": %s differs from the earlier run. The rules depend on something outside the state, or "
                 "something else changes it%s",
                 base + RTK_MIN(timeline->agreed, source), base + checkpoint.tick, place,
                 names_a_field ? "" : "; with no field table, padding and pointers count too");
    }
    timeline->agreed = RTK_MAX(timeline->agreed, source);
}

static void capture(rtk_timeline *timeline, int64_t focus, bool is_scout) {
    const int64_t tick = timeline->position.tick;
    const bool is_first_run = tick > rtk_log_active(&timeline->log)->end;
    if (is_first_run) timeline->agreed = tick;
    if (rtk_cache_capture(&timeline->cache, tick, timeline->agreed, focus, is_scout)) return;

    rtk_error problem;
    if (timeline->has_outgrown_budget || rtk_cache_check_budget(&timeline->cache, &problem)) return;
    timeline->has_outgrown_budget = true;
    rtk_tell(&timeline->desc.reporter, RTK_ERROR_LIMIT,
             "%s. Every tick is still reachable, but seeks will be slow", problem.message);
}

static bool policy_wants(const rtk_policy *policy, int64_t tick, int64_t focus) {
    if (rtk_is_multiple(tick, rtk_policy_coarsest_spacing_log2(policy))) return true;
    return rtk_is_multiple(tick, policy->finest_spacing_log2) && rtk_policy_on_ladder(policy, tick, focus);
}

/* The next rollback is likely to start at the anchor, and to drop all that follow it. So those are only made
 * if they are nearly free, or at half the rate of live play. */
static bool rollback_wants(const rtk_cache *cache, int64_t tick, int64_t focus) {
    const int live_spacing_log2 = cache->policy.recording_spacing_log2;
    const bool is_affordable = !live_spacing_log2 || rtk_is_multiple(tick, live_spacing_log2 + 1);
    return tick == cache->anchor || (is_affordable && policy_wants(&cache->policy, tick, focus));
}

void rtk_timeline_visit_checkpoint(rtk_timeline *timeline, rtk_run_purpose purpose) {
    rtk_cache *cache = &timeline->cache;
    const int64_t tick = timeline->position.tick;
    const rtk_checkpoint nearest = rtk_cache_nearest(cache, tick);
    const bool exists = nearest.tick == tick;
    const bool is_wanted =
        !exists && (timeline->is_rolling_back ? rollback_wants(cache, tick, purpose.focus)
                                              : policy_wants(&cache->policy, tick, purpose.focus));
    if (exists && (timeline->has_diverged || timeline->skips_comparing)) return;
    if (!exists && !is_wanted && !purpose.is_scout) return;

    const int64_t start = rtk_timeline_now(timeline);
    if (!rtk_timeline_may_read(timeline)) return;
    if (exists) {
        compare(timeline, nearest);
        return;
    }

    if (purpose.is_shown || timeline->is_rolling_back) rtk_cache_prune(cache, purpose.focus, false);
    capture(timeline, purpose.focus, !is_wanted);
    rtk_policy_measure_capture(&cache->policy, rtk_timeline_now(timeline) - start);
}
