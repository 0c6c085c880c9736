#include "timeline/policy.h"

#include "base/support.h"

enum { DENSEST_SPINE = 6, WIDEST_RADIX = 4, LOW_LADDER = 5, LAST_SHIFT = 32 };

/* The share of live play that checkpoints take. The spacing doubles above the first, and halves if that
 * stays below the second, so that noise does not make it waver. Gaps in the spine last for good, so there it
 * halves as soon as it can. */
#define MOST_LIVE_SHARE 0.12
#define USUAL_LIVE_SHARE 0.07

void rtk_policy_relax(rtk_policy *policy) {
    policy->spine = DENSEST_SPINE;
    policy->radix = WIDEST_RADIX;
    policy->height = LAST_SHIFT;
}

bool rtk_policy_tighten(rtk_policy *policy, size_t spine_count, size_t ladder_count) {
    const bool ladder_is_larger = 3 * spine_count < 2 * ladder_count || policy->spine == LAST_SHIFT;
    if (ladder_is_larger && policy->radix > 1)
        policy->radix--; /* half the rungs, for more simulation per step */
    else if (ladder_is_larger &&
             policy->height >
                 (spine_count ? LOW_LADDER : 0)) /* the top goes first, so that short rewinds stay cheap */
        policy->height =
            RTK_MIN(RTK_MAX(rtk_policy_coarsest(policy) - policy->worth, LOW_LADDER), policy->height - 1);
    else if (policy->spine < LAST_SHIFT)
        policy->spine++;
    else
        return false;
    return true;
}

static void derive_spacings(rtk_policy *policy) {
    const double ratio = policy->capture_ns / RTK_MAX(policy->tick_ns, 1.0);
    int live = RTK_MIN(policy->live, DENSEST_SPINE), worth = 0;
    while (live < LAST_SHIFT && (double)(INT64_C(1) << live) * MOST_LIVE_SHARE < ratio) live++;
    while (live && (double)(INT64_C(1) << (live - 1)) * USUAL_LIVE_SHARE >= ratio) live--;
    /* At spacing s a step back costs s/2 ticks and 1/s captures; doubling s pays while s^2 < ratio.
     * Slow captures are made one to a step, each with a restore and its progress saved, so they cost more.
     * Quick ones cost less than was measured, since the ladder recycles its memory. */
    const double weight = rtk_policy_captures_are_slow(policy) ? 4 : 0.5;
    /* Each change makes the ladder be built anew, so one is made only for a clear gain. */
    while (worth < live &&
           (double)(INT64_C(1) << 2 * worth) * (worth < policy->worth ? 1 : 2) < weight * ratio)
        worth++;
    policy->live = live;
    policy->worth = worth;
}

void rtk_policy_measure_ticks(rtk_policy *policy, int64_t elapsed, int64_t ticks) {
    const double sample = (double)elapsed / (double)ticks, weight = (double)ticks / (double)(ticks + 15);
    policy->tick_ns += (sample - policy->tick_ns) * (policy->tick_ns > 0 ? weight : 1);
    derive_spacings(policy);
}

void rtk_policy_measure_capture(rtk_policy *policy, int64_t elapsed) {
    const double sample = (double)elapsed, old = policy->capture_ns;
    /* An estimate that is too high delays the very captures that would correct it, so it rises slowly and
     * can fall fast. The first capture is the dearest, since it has nothing to share. */
    policy->capture_ns = old <= 0           ? sample / 2
                         : sample < old / 2 ? (old + sample) / 2
                                            : old + (RTK_MIN(sample, 2 * old) - old) / 48;
    derive_spacings(policy);
}

int rtk_policy_coarsest(const rtk_policy *policy) { return RTK_MAX(policy->spine, policy->live); }
int rtk_policy_finest(const rtk_policy *policy) { return policy->worth; }
static int top(const rtk_policy *policy) { return policy->worth + policy->height; }

/* The spacing of the level above the one that starts at `level`. */
static int level_above(const rtk_policy *policy, int level) {
    /* The widest radix trades captures for ticks, which does not pay where captures are slow. */
    const int coarsest = rtk_policy_coarsest(policy),
              radix = RTK_MIN(policy->radix, WIDEST_RADIX - rtk_policy_captures_are_slow(policy));
    return level < coarsest ? RTK_MIN(level + radix, coarsest) : level + 1;
}

bool rtk_policy_on_ladder(const rtk_policy *policy, int64_t tick, int64_t focus) {
    if (!policy->height) return false;
    int above = level_above(policy, 0);
    while (above <= rtk_policy_coarsest(policy) && rtk_is_multiple(tick, above))
        above = level_above(policy, above);
    above = RTK_MIN(above, top(policy));
    const int64_t behind = (focus >> above) - (tick >> above);
    return behind == 0 || behind == 1;
}

int64_t rtk_policy_previous_rung(const rtk_policy *policy, int64_t tick, int64_t focus) {
    for (int level = 0; level <= rtk_policy_coarsest(policy); level = level_above(policy, level)) {
        const int above = RTK_MIN(level_above(policy, level), top(policy)),
                  spacing = RTK_MAX(level, rtk_policy_finest(policy));
        const int64_t rung = tick >> spacing << spacing;
        if (spacing < above && (focus >> above) - (rung >> above) <= 1) return rung;
    }
    return 0;
}

double rtk_policy_refill_rate(const rtk_policy *policy) {
    double rate = 0.5;
    for (int level = 0; level < rtk_policy_coarsest(policy); level = level_above(policy, level))
        rate += level_above(policy, level) > rtk_policy_finest(policy) && level < top(policy);
    return rate;
}
