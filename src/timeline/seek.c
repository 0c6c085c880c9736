/* Seeking, and using time that is spare or that reverse play has earned to refill the cache. */
#include "state/regions.h"
#include "timeline/timeline.h"

/* A seek backwards by up to this many ticks counts as reverse play. */
enum { LONGEST_REVERSE_STEP = 32 };
enum { MOST_IDLE_PASSES = 4, MOST_SETBACKS = 8 };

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

/* Leaves the state wherever it ends. */
static bool refill_behind(rtk_timeline *timeline, int64_t to, int64_t ns, rtk_error *error) {
    rtk_refill refill = {.focus = to, .quota = earn_refill(timeline, timeline->at.tick - to, ns), .ns = ns};
    for (int64_t rung; refill.quota > 0 && (rung = rtk_cache_missing_rung(&timeline->cache, to)) != 0;)
        if (!rtk_timeline_refill(timeline, &refill, rung, error)) return false;
    return true;
}

bool rtk_timeline_seek_for(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error) ||
        !rtk_timeline_check_tick(timeline, rtk_log_active(&timeline->log), tick, "seek to", error))
        return false;
    const int64_t from = timeline->at.tick, to = tick - timeline->desc.base_tick;
    const bool reversing = to <= from && from - to <= LONGEST_REVERSE_STEP && ns > 0;
    rtk_cache_prune(&timeline->cache, to, reversing);
    /* A seek that has arrived must stay: a slice may be too short to come back from refilling. */
    if ((reversing && to < from && !refill_behind(timeline, to, ns, error)) ||
        !rtk_timeline_travel(timeline, to, ns, error))
        return rtk_timeline_recover(timeline, from);
    if (timeline->at.tick != from) timeline->travels++;
    return true;
}

bool rtk_timeline_seek(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    return rtk_timeline_seek_for(timeline, tick, RTK_NO_DEADLINE, error);
}

/* Starts afresh if the timeline has moved since the last time. */
static rtk_idle_progress *idle_progress(rtk_timeline *timeline) {
    rtk_idle_progress *progress = &timeline->idle;
    if (progress->tick != timeline->at.tick || progress->travels != timeline->travels)
        *progress = (rtk_idle_progress){timeline->at.tick, timeline->travels, .rung = INT64_MAX};
    return progress;
}

/* After a stretch of work. Gives the rung to go for next, or 0 if refilling is done or given up.
 *
 * Rungs are filled from the latest to the earliest, so progress means an earlier rung or a shorter gap, and
 * cannot go on for ever. Anything else is a setback: a rung pushed another out of the budget, or new
 * measurements moved the ladder. Either can repeat without end, so only a few are allowed. */
static int64_t judge_progress(const rtk_cache *cache, rtk_idle_progress *progress) {
    const int64_t rung = rtk_cache_missing_rung(cache, progress->tick);
    const int64_t gap = rung - rtk_cache_nearest(cache, rung).tick;
    const bool has_advanced = rung < progress->rung || (rung == progress->rung && gap < progress->gap);

    progress->setbacks += !has_advanced;
    progress->rung = rung;
    progress->gap = gap;
    return progress->setbacks < MOST_SETBACKS ? rung : 0;
}

/* Leaves the state wherever it ends. It spends its time in halves, since a tick's cost says nothing of the
 * captures on the way. */
static bool refill_idly(rtk_timeline *timeline, int64_t start, int64_t ns, rtk_error *error) {
    rtk_idle_progress *progress = &timeline->idle;
    int64_t rung = rtk_cache_missing_rung(&timeline->cache, progress->tick), left = ns;

    for (int pass = 0; pass < MOST_IDLE_PASSES && rung && left > ns / 4; pass++) {
        const double ticks = (double)left / 2 / RTK_MAX(timeline->cache.policy.tick_ns, 1.0);
        rtk_refill refill = {.focus = progress->tick,
                             .quota = (int64_t)RTK_MIN(ticks, 1e9) + 1,
                             .ns = 2 * RTK_MIN(ns, RTK_NO_DEADLINE / 2)};
        for (; rung && refill.quota > 0; rung = judge_progress(&timeline->cache, progress))
            if (!rtk_timeline_refill(timeline, &refill, rung, error)) return false;
        left = ns - (rtk_clock_now(&timeline->desc.clock) - start);
    }
    return true;
}

bool rtk_timeline_idle(rtk_timeline *timeline, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    rtk_cache *cache = &timeline->cache;
    const rtk_position at = timeline->at;
    const int64_t agreed = timeline->agreed;
    if (ns <= 0 || idle_progress(timeline)->setbacks >= MOST_SETBACKS ||
        !rtk_cache_missing_rung(cache, at.tick))
        return true;

    const int64_t start = rtk_clock_now(&timeline->desc.clock);
    if (!rtk_sim_before_capture(&timeline->desc.sim, error)) return false;
    const uint32_t present = rtk_cache_pin(cache, at.tick);
    if (!present) return true;

    const bool fine = refill_idly(timeline, start, ns, error);

    timeline->state_is_valid =
        rtk_store_restore(&cache->store, present, &timeline->desc.sim, fine ? error : NULL);
    timeline->at = at;
    timeline->agreed = agreed;
    timeline->restores++;
    rtk_cache_unpin(cache, present);
    return timeline->state_is_valid ? fine : rtk_timeline_recover(timeline, at.tick);
}
