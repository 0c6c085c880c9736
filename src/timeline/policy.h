/* Which ticks deserve a checkpoint. Ticks count from the base, and spacings are given as powers of two.
 *
 * The spine is evenly spaced over all history. The ladder is a set of finer levels behind the
 * focus (the tick that the user is at), spaced 1, R, R^2... apart. A level covers the interval of
 * the next level that holds the focus, and the interval before it. So while reverse play uses up one
 * interval, there is time to fill the next, at one simulated tick per level and step. A checkpoint of the
 * ladder is called a rung. */
#ifndef RETICK_SRC_POLICY_H
#define RETICK_SRC_POLICY_H

#include "base/support.h"

typedef struct {
    /* The budget sets these. */
    int spine_spacing_log2;
    int radix_log2;    /* of R */
    int ladder_height; /* the ladder reaches at most this many doublings above its lowest level */

    /* Measured time sets these. */
    double tick_ns;
    double capture_ns;
    int recording_spacing_log2; /* the finest spacing that recording can afford */
    int finest_spacing_log2;    /* the finest at which a checkpoint saves more than it costs */
} rtk_policy;

/* The densest policy; measurements are kept. */
void rtk_policy_relax(rtk_policy *policy);
/* Wants fewer checkpoints, given how many it has of each sort. False if it wanted none already. */
bool rtk_policy_tighten(rtk_policy *policy, size_t spine_count, size_t ladder_count);

void rtk_policy_measure_ticks(rtk_policy *policy, int64_t elapsed, int64_t ticks);
void rtk_policy_measure_capture(rtk_policy *policy, int64_t elapsed);

/* Whether a frame would feel several captures. */
static inline bool rtk_policy_captures_are_slow(const rtk_policy *policy) { return policy->capture_ns > 1e6; }

static inline bool rtk_is_multiple(int64_t tick, int spacing_log2) {
    return !(tick & ((INT64_C(1) << spacing_log2) - 1));
}
static inline bool rtk_policy_on_spine(const rtk_policy *policy, int64_t tick) {
    return rtk_is_multiple(tick, policy->spine_spacing_log2);
}
bool rtk_policy_on_ladder(const rtk_policy *policy, int64_t tick, int64_t focus);

/* The spacing of the checkpoints that all of history can be expected to have. */
static inline int rtk_policy_coarsest_spacing_log2(const rtk_policy *policy) {
    return RTK_MAX(policy->spine_spacing_log2, policy->recording_spacing_log2);
}

/* The latest tick at or before `tick` that the ladder should have, or 0. */
int64_t rtk_policy_previous_rung(const rtk_policy *policy, int64_t tick, int64_t focus);
/* Ticks to simulate per step backwards, so that the ladder stays ahead of reverse play. */
double rtk_policy_refill_rate(const rtk_policy *policy);

#endif
