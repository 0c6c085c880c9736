/* Seeking, and using time that is spare or that reverse play has earned to refill the cache. */
#include "state/regions.h"
#include "timeline/timeline.h"

/* A seek backwards by up to this many ticks counts as reverse play. */
enum { LONGEST_REVERSE_STEP = 32 };
enum { MOST_IDLE_PASSES = 4 };

/* Credit is saved up where restoring and capturing would outweigh a few ticks, but not for several
 * captures at once if a frame would feel them. */
static int64_t earn_refill(rtk_timeline *timeline, int64_t steps_back, int64_t ns) {
    const rtk_policy *policy = &timeline->cache.policy;
    const double rate = rtk_policy_refill_rate(policy);
    timeline->refill_credit += rate * (double)steps_back;
    const double least =
        (double)(INT64_C(1) << policy->worth) * (rtk_policy_captures_are_slow(policy) ? 1 : rate);
    if (timeline->refill_credit < least) return 0;
    const double earned =
                     floor(RTK_MIN(timeline->refill_credit, RTK_MAX(least, ceil(rate * (double)steps_back)))),
                 affordable = (double)ns / 2 / RTK_MAX(policy->tick_ns, 1.0);
    timeline->refill_credit -= earned;
    return (int64_t)RTK_MIN(earned, affordable);
}

bool rtk_timeline_seek_for(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error) ||
        !rtk_timeline_check_tick(timeline, rtk_log_active(&timeline->log), tick, "seek to", error))
        return false;
    const int64_t from = timeline->at.tick, to = tick - timeline->desc.base_tick;
    const bool reversing = to <= from && from - to <= LONGEST_REVERSE_STEP && ns > 0;
    rtk_cache_prune(&timeline->cache, to, reversing);
    if (!rtk_timeline_refill(timeline, to, reversing ? earn_refill(timeline, from - to, ns) : 0, ns, error) ||
        !rtk_timeline_travel(timeline, to, ns, error))
        return rtk_timeline_recover(timeline, from);
    if (timeline->at.tick != from) timeline->travels++;
    return true;
}

bool rtk_timeline_seek(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    return rtk_timeline_seek_for(timeline, tick, RTK_NO_DEADLINE, error);
}

bool rtk_timeline_idle(rtk_timeline *timeline, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    rtk_cache *cache = &timeline->cache;
    const rtk_position at = timeline->at;
    const int64_t agreed = timeline->agreed;
    if (ns <= 0 || !rtk_cache_missing_rung(cache, at.tick)) return true;
    const int64_t start = rtk_clock_now(&timeline->desc.clock);
    if (!rtk_sim_before_capture(&timeline->desc.sim, error)) return false;
    const uint32_t present = rtk_cache_pin(cache, at.tick);
    if (!present) return true;
    bool fine;
    int64_t left = ns, passes = 0;
    /* In halves, since a tick's cost says nothing of the captures on the way. */
    do {
        const double ticks = (double)left / 2 / RTK_MAX(cache->policy.tick_ns, 1.0);
        fine = rtk_timeline_refill(timeline, at.tick, (int64_t)RTK_MIN(ticks, 1e9) + 1,
                                   2 * RTK_MIN(ns, RTK_NO_DEADLINE / 2), error);
        left = ns - (rtk_clock_now(&timeline->desc.clock) - start);
    } while (fine && left > ns / 4 && ++passes < MOST_IDLE_PASSES && rtk_cache_missing_rung(cache, at.tick));
    timeline->sound = rtk_store_restore(&cache->store, present, &timeline->desc.sim, fine ? error : NULL);
    timeline->at = at;
    timeline->agreed = agreed;
    timeline->restores++;
    rtk_cache_unpin(cache, present);
    return timeline->sound ? fine : rtk_timeline_recover(timeline, at.tick);
}
