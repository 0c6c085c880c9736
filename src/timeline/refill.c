/* One spell of refilling, and then the two ways to pay for it: reverse play and idle time. */
#include "timeline/refill.h"

#include "state/regions.h"
#include "timeline/simulate.h"
#include "timeline/travel.h"

/* Where comparing is slow, reverse play looks for a divergence only every 256 ticks. */
enum { SLOW_COMPARISON_SPACING_LOG2 = 8 };
enum { MOST_IDLE_PASSES = 4, MOST_SETBACKS = 8 };

/* One spell of simulating towards the rungs that are missing behind `focus`. */
typedef struct {
    int64_t focus;
    int64_t quota;    /* the ticks that are left; 0 once the time is up */
    int64_t ns;       /* limits the time too, since past ticks may cost far more than recent ones */
    int64_t deadline; /* that long after the first restore */
    bool has_begun;
} refill_spell;

/* Going on from a rung to a checkpoint just past it is how reverse play notices a divergence. */
static bool should_compare_at(const rtk_timeline *timeline, int64_t tick) {
    const bool is_due = !rtk_policy_captures_are_slow(&timeline->cache.policy) ||
                        rtk_is_multiple(tick, SLOW_COMPARISON_SPACING_LOG2);
    if (!is_due || timeline->has_diverged) return false;

    const bool may_crash = timeline->desc.base_tick + tick > rtk_timeline_tried_end(timeline);
    return !may_crash && rtk_cache_nearest(&timeline->cache, tick).tick == tick;
}

/* The tick at which a run towards `rung` stops. */
static int64_t end_of_refill(const rtk_timeline *timeline, int64_t rung, int64_t quota) {
    const int64_t from = timeline->position.tick;
    const int64_t furthest = from + quota;
    if (furthest < rung) return furthest;

    const int64_t spacing = INT64_C(1) << timeline->cache.policy.finest_spacing_log2;
    const int64_t next_rung = rung + spacing;
    if (!should_compare_at(timeline, next_rung)) return rung;

    /* If the quota does not cover the comparison too, the rung is left for next time. */
    const int64_t previous_rung = rung - spacing;
    return furthest >= next_rung || from >= previous_rung ? next_rung : previous_rung;
}

/* Simulates towards a missing rung, and leaves the state wherever that ends, with a checkpoint there. */
static bool refill_rung(rtk_timeline *timeline, refill_spell *spell, int64_t rung, rtk_error *error) {
    if (!rtk_timeline_approach(timeline, rung - 1, error)) return false;
    if (!spell->has_begun) spell->deadline = rtk_timeline_deadline(timeline, spell->ns);
    spell->has_begun = true;

    const int64_t from = timeline->position.tick;
    const int64_t last = end_of_refill(timeline, rung, spell->quota);
    const rtk_run_purpose purpose = {.focus = spell->focus, .is_scout = true};
    if (!rtk_timeline_run_until(timeline, last, spell->deadline, purpose, error)) return false;
    rtk_cache_drop_scout(&timeline->cache, from);

    const bool may_go_on =
        timeline->position.tick >= rung && !rtk_timeline_is_past(timeline, spell->deadline);
    spell->quota = may_go_on ? spell->quota - (timeline->position.tick - from) : 0;
    return true;
}

/* Reverse play. */

/* Gives the ticks that may be simulated now. */
static int64_t earn_quota(rtk_timeline *timeline, int64_t steps_back, int64_t ns) {
    const rtk_policy *policy = &timeline->cache.policy;
    const double rate = rtk_policy_refill_rate(policy);
    const double earned = rate * (double)steps_back;
    timeline->refill_credit += earned;

    /* Credit is saved up where restoring and capturing would outweigh a few ticks, but not for several
     * captures at once if a frame would feel them. */
    const double spacing = (double)(INT64_C(1) << policy->finest_spacing_log2);
    const double least_spent = spacing * (rtk_policy_captures_are_slow(policy) ? 1 : rate);
    if (timeline->refill_credit < least_spent) return 0;

    const double most_spent = RTK_MAX(least_spent, ceil(earned));
    const double spent = floor(RTK_MIN(timeline->refill_credit, most_spent));
    timeline->refill_credit -= spent;

    const double affordable = (double)ns / 2 / RTK_MAX(policy->tick_ns, 1.0);
    return (int64_t)RTK_MIN(spent, affordable);
}

bool rtk_timeline_refill_behind(rtk_timeline *timeline, int64_t target, int64_t ns, rtk_error *error) {
    const int64_t steps_back = timeline->position.tick - target;
    assert(steps_back > 0);

    refill_spell spell = {.focus = target, .quota = earn_quota(timeline, steps_back, ns), .ns = ns};
    while (spell.quota > 0) {
        const int64_t rung = rtk_cache_missing_rung(&timeline->cache, target);
        if (!rung) break;
        if (!refill_rung(timeline, &spell, rung, error)) return false;
    }
    return true;
}

/* Idle time. */

/* Starts afresh if the timeline has moved since the last time. */
static rtk_idle_progress *idle_progress(rtk_timeline *timeline) {
    rtk_idle_progress *progress = &timeline->idle;
    if (progress->tick != timeline->position.tick || progress->travels != timeline->travels)
        *progress = (rtk_idle_progress){timeline->position.tick, timeline->travels, .rung = INT64_MAX};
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
    int64_t rung = rtk_cache_missing_rung(&timeline->cache, progress->tick);
    int64_t ns_left = ns;

    for (int pass = 0; pass < MOST_IDLE_PASSES && rung && ns_left > ns / 4; pass++) {
        const double ticks = (double)ns_left / 2 / RTK_MAX(timeline->cache.policy.tick_ns, 1.0);
        refill_spell spell = {.focus = progress->tick,
                              .quota = (int64_t)RTK_MIN(ticks, 1e9) + 1,
                              .ns = 2 * RTK_MIN(ns, RTK_NO_DEADLINE / 2)};
        for (; rung && spell.quota > 0; rung = judge_progress(&timeline->cache, progress))
            if (!refill_rung(timeline, &spell, rung, error)) return false;
        ns_left = ns - (rtk_timeline_now(timeline) - start);
    }
    return true;
}

bool rtk_timeline_idle(rtk_timeline *timeline, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (ns <= 0 || !timeline->has_history) return true;

    rtk_cache *cache = &timeline->cache;
    const rtk_position position = timeline->position;
    const int64_t agreed = timeline->agreed;
    const bool has_given_up = idle_progress(timeline)->setbacks >= MOST_SETBACKS;
    if (has_given_up || !rtk_cache_missing_rung(cache, position.tick)) return true;

    /* Keep the present state to come back to. */
    const int64_t start = rtk_timeline_now(timeline);
    if (!rtk_sim_before_capture(&timeline->desc.sim, error)) return false;
    const uint32_t present = rtk_cache_pin(cache, position.tick);
    if (!present) return true;

    const bool refilled = refill_idly(timeline, start, ns, error);

    timeline->state_is_valid =
        rtk_store_restore(&cache->store, present, &timeline->desc.sim, refilled ? error : NULL);
    rtk_timeline_note_restore(timeline, position, agreed);
    rtk_cache_unpin(cache, present);
    return timeline->state_is_valid ? refilled : rtk_timeline_recover(timeline, position.tick);
}
