/* The budget decides how sparse the spine and the ladder are. Running averages of what a tick and a capture
 * cost decide how fine the ladder may be, and how often recording stops to capture. */
#include "timeline/policy.h"

enum { MIN_SPINE_SPACING_LOG2 = 6, MAX_RADIX_LOG2 = 4, MIN_LADDER_HEIGHT = 5, MAX_SPACING_LOG2 = 32 };

/* The share of live play that checkpoints take. The spacing doubles above the first, and halves if that
 * stays below the second, so that noise does not make it waver. Gaps in the spine last for good, so there it
 * halves as soon as it can. */
#define MOST_LIVE_SHARE 0.12
#define USUAL_LIVE_SHARE 0.07

void rtk_policy_relax(rtk_policy *policy) {
    policy->spine_spacing_log2 = MIN_SPINE_SPACING_LOG2;
    policy->radix_log2 = MAX_RADIX_LOG2;
    policy->ladder_height = MAX_SPACING_LOG2;
}

bool rtk_policy_tighten(rtk_policy *policy, size_t spine_count, size_t ladder_count) {
    const bool spine_can_thin = policy->spine_spacing_log2 < MAX_SPACING_LOG2;
    const bool ladder_goes_first = 3 * spine_count < 2 * ladder_count || !spine_can_thin;

    /* A smaller radix has half the rungs, for more simulation per step. */
    if (ladder_goes_first && policy->radix_log2 > 1) {
        policy->radix_log2--;
        return true;
    }

    /* Drop the ladder's top first, so that short rewinds stay cheap. Levels coarser than the spine hold
     * nothing. */
    const int least_height = spine_count ? MIN_LADDER_HEIGHT : 0;
    if (ladder_goes_first && policy->ladder_height > least_height) {
        const int height_to_spine = rtk_policy_coarsest_spacing_log2(policy) - policy->finest_spacing_log2;
        const int useful_height = RTK_MAX(height_to_spine, MIN_LADDER_HEIGHT);
        policy->ladder_height = RTK_MIN(useful_height, policy->ladder_height - 1);
        return true;
    }

    if (spine_can_thin) policy->spine_spacing_log2++;
    return spine_can_thin;
}

static double power_of_two(int exponent) { return (double)(INT64_C(1) << exponent); }

static int choose_recording_spacing(const rtk_policy *policy, double ticks_per_capture) {
    int spacing_log2 = RTK_MIN(policy->recording_spacing_log2, MIN_SPINE_SPACING_LOG2);
    while (spacing_log2 < MAX_SPACING_LOG2 &&
           power_of_two(spacing_log2) * MOST_LIVE_SHARE < ticks_per_capture)
        spacing_log2++;
    while (spacing_log2 && power_of_two(spacing_log2 - 1) * USUAL_LIVE_SHARE >= ticks_per_capture)
        spacing_log2--;
    return spacing_log2;
}

/* At spacing s a step back costs s/2 ticks and 1/s captures. So doubling s pays while s^2 is less than the
 * cost of a capture in ticks. */
static int choose_finest_spacing(const rtk_policy *policy, double ticks_per_capture) {
    /* Slow captures are made one to a step, each with a restore and its progress saved, so they cost more.
     * Quick ones cost less than was measured, since the ladder recycles its memory. */
    const double capture_cost = (rtk_policy_captures_are_slow(policy) ? 4 : 0.5) * ticks_per_capture;

    int spacing_log2 = 0;
    for (; spacing_log2 < policy->recording_spacing_log2; spacing_log2++) {
        /* Each change makes the ladder be built anew, so one is made only for a clear gain. */
        const double margin = spacing_log2 < policy->finest_spacing_log2 ? 1 : 2;
        if (power_of_two(2 * spacing_log2) * margin >= capture_cost) break;
    }
    return spacing_log2;
}

static void derive_spacings(rtk_policy *policy) {
    const double ticks_per_capture = policy->capture_ns / RTK_MAX(policy->tick_ns, 1.0);
    policy->recording_spacing_log2 = choose_recording_spacing(policy, ticks_per_capture);
    policy->finest_spacing_log2 = choose_finest_spacing(policy, ticks_per_capture);
}

void rtk_policy_measure_ticks(rtk_policy *policy, int64_t elapsed, int64_t ticks) {
    const double sample = (double)elapsed / (double)ticks;
    const double weight = (double)ticks / (double)(ticks + 15); /* the past counts as 15 ticks */
    policy->tick_ns += (sample - policy->tick_ns) * (policy->tick_ns > 0 ? weight : 1);
    derive_spacings(policy);
}

void rtk_policy_measure_capture(rtk_policy *policy, int64_t elapsed) {
    const double sample = (double)elapsed;
    const double old = policy->capture_ns;

    /* An estimate that is too high delays the very captures that would correct it, so it rises slowly and
     * can fall fast. The first capture is the dearest, since it has nothing to share. */
    if (old <= 0)
        policy->capture_ns = sample / 2;
    else if (sample < old / 2)
        policy->capture_ns = (old + sample) / 2;
    else
        policy->capture_ns = old + (RTK_MIN(sample, 2 * old) - old) / 48;
    derive_spacings(policy);
}

/* No level of the ladder covers longer intervals than this. */
static int top_spacing_log2(const rtk_policy *policy) {
    return policy->finest_spacing_log2 + policy->ladder_height;
}

/* The spacing of the level above the one that starts at `level`. */
static int level_above(const rtk_policy *policy, int level) {
    /* The widest radix trades captures for ticks, which does not pay where captures are slow. */
    const int coarsest = rtk_policy_coarsest_spacing_log2(policy);
    const int radix_log2 = RTK_MIN(policy->radix_log2, MAX_RADIX_LOG2 - rtk_policy_captures_are_slow(policy));
    return level < coarsest ? RTK_MIN(level + radix_log2, coarsest) : level + 1;
}

bool rtk_policy_on_ladder(const rtk_policy *policy, int64_t tick, int64_t focus) {
    if (!policy->ladder_height) return false;

    /* Find the coarsest level that has the tick. It covers two intervals of the level above. */
    int above = level_above(policy, 0);
    while (above <= rtk_policy_coarsest_spacing_log2(policy) && rtk_is_multiple(tick, above))
        above = level_above(policy, above);
    above = RTK_MIN(above, top_spacing_log2(policy));

    const int64_t intervals_behind = (focus >> above) - (tick >> above);
    return intervals_behind == 0 || intervals_behind == 1;
}

int64_t rtk_policy_previous_rung(const rtk_policy *policy, int64_t tick, int64_t focus) {
    for (int level = 0; level <= rtk_policy_coarsest_spacing_log2(policy);
         level = level_above(policy, level)) {
        const int above = RTK_MIN(level_above(policy, level), top_spacing_log2(policy));
        const int spacing = RTK_MAX(level, policy->finest_spacing_log2);
        const int64_t rung = tick >> spacing << spacing;
        if (spacing < above && (focus >> above) - (rung >> above) <= 1) return rung;
    }
    return 0;
}

double rtk_policy_refill_rate(const rtk_policy *policy) {
    double rate = 0.5;
    for (int level = 0; level < rtk_policy_coarsest_spacing_log2(policy); level = level_above(policy, level))
        rate += level_above(policy, level) > policy->finest_spacing_log2 && level < top_spacing_log2(policy);
    return rate;
}
