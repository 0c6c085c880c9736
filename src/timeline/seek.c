/* Seeking. A short seek backwards is taken for reverse play, and first rebuilds some of the checkpoints that
 * the next ones will need. That keeps the cost of each step even. */
#include "timeline/refill.h"
#include "timeline/travel.h"

/* A seek backwards by up to this many ticks counts as reverse play. */
enum { LONGEST_REVERSE_STEP = 32 };

bool rtk_timeline_seek_for(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error)) return false;
    if (!rtk_timeline_check_reach(timeline, tick, "seek to", error)) return false;

    if (!timeline->has_history)
        return tick == rtk_timeline_tick(timeline) ? rtk_timeline_enter(timeline, error)
                                                   : rtk_timeline_check_history(timeline, "seek", error);

    const int64_t from = timeline->position.tick;
    const int64_t target = tick - timeline->desc.base_tick;
    const bool is_reverse_play = target <= from && from - target <= LONGEST_REVERSE_STEP && ns > 0;
    rtk_cache_prune(&timeline->cache, target, is_reverse_play);

    /* A seek that has arrived must stay: a slice may be too short to come back from refilling. */
    const bool refills = is_reverse_play && target < from;
    if (refills && !rtk_timeline_refill_behind(timeline, target, ns, error))
        return rtk_timeline_recover(timeline, from);
    if (!rtk_timeline_travel(timeline, target, ns, error)) return rtk_timeline_recover(timeline, from);

    if (timeline->position.tick != from) timeline->travels++;
    return true;
}

bool rtk_timeline_seek(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    return rtk_timeline_seek_for(timeline, tick, RTK_NO_DEADLINE, error);
}
